"""An OpenID Connect provider on loopback. It checks the client, the callback and PKCE as a real one does."""

import base64
import hashlib
import json
import secrets
import time
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler
from urllib.parse import parse_qsl, urlencode, urlsplit

import jwt

from tests.loopback import serving

CLIENT_ID, SECRET = "footnote", "a secret of the client's, long enough to sign with"


class Provider:
    def __init__(self):
        self.url, self.grants, self.is_down = "", {}, False
        self.claims, self.token_claims = (
            {},
            {},
        )  # Of whoever signs on next: in the user info, and the ID token.

        self.member_objects = None  # What Microsoft Graph would list.

    def get(self, path, query, headers):
        if path == "/.well-known/openid-configuration":
            endpoints = {
                f"{name}_endpoint": f"{self.url}/{name}" for name in ("authorization", "token", "userinfo")
            }
            return 200, endpoints | {"issuer": self.url, "jwks_uri": f"{self.url}/keys"}
        if path == "/authorization":
            self.grants[code := secrets.token_hex()] = query
            return 302, f"{query['redirect_uri']}?{urlencode({'code': code, 'state': query['state']})}"
        return (200, self.claims) if headers["Authorization"] == "Bearer access" else (401, {})

    def token(self, form):
        grant = self.grants.pop(form["code"], {})
        challenge = base64.urlsafe_b64encode(hashlib.sha256(form["code_verifier"].encode()).digest())
        given = (
            form["client_id"],
            form["client_secret"],
            form["redirect_uri"],
            challenge.decode().rstrip("="),
        )
        if given != (CLIENT_ID, SECRET, grant.get("redirect_uri"), grant.get("code_challenge")):
            return 400, {"error": "invalid_grant"}
        claims = {"iss": self.url, "aud": CLIENT_ID, "sub": self.claims["sub"], "exp": time.time() + 600}
        id_token = jwt.encode(claims | {"nonce": grant["nonce"]} | self.token_claims, SECRET)
        return 200, {"access_token": "access", "token_type": "Bearer", "id_token": id_token}


@contextmanager
def running_provider():
    provider = Provider()

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            address = urlsplit(self.path)
            self.reply(*provider.get(address.path, dict(parse_qsl(address.query)), self.headers))

        def do_POST(self):
            form = self.rfile.read(int(self.headers["Content-Length"])).decode()
            if self.path == "/v1.0/me/getMemberObjects":
                is_allowed = provider.member_objects and self.headers["Authorization"] == "Bearer access"
                return self.reply(*(200, {"value": provider.member_objects}) if is_allowed else (403, {}))
            return self.reply(*provider.token(dict(parse_qsl(form))))

        def reply(self, status, content):
            self.send_response(503 if provider.is_down else status)
            self.send_header(
                *("Location", content) if status == 302 else ("Content-Type", "application/json")
            )
            self.end_headers()
            self.wfile.write(json.dumps(content).encode())

    with serving(Handler) as (address, _):
        provider.url = f"http://{address}"
        yield provider
