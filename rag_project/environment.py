"""The only module that reads the environment.

`scripts/reference` writes docs/settings.md from this file: a `#:` comment describes the variable that the next line
reads, and a `# ==` comment starts a section.
"""

import os
import re
from importlib.util import find_spec
from pathlib import Path

import platformdirs

from foundation.errors import SetupError
from foundation.files.private import private_folder


def _text(name: str, default: str = "") -> str:
    return os.environ.get(name, "").strip() or default


def _flag(name: str) -> bool:
    value = _text(name, "false").lower()
    if value not in ("true", "false", "1", "0"):
        raise SetupError(f"{name} must be true or false, not “{value}”.")
    return value in ("true", "1")


def _number(name: str, default: float) -> float:
    value = _text(name, str(default))
    if not value.replace(".", "", 1).isdecimal():
        raise SetupError(f"{name} must be a number, not “{value}”.")
    return float(value)


def _address(name: str, example: str, *schemes: str) -> str:
    value = _text(name)
    if value and not re.fullmatch(
        rf"({'|'.join(schemes)})://([^/?#]*@)?([\w.-]+|\[.+])(:\d+)?([/?].*)?", value
    ):
        raise SetupError(f"{name} must look like {example}.")
    return value


def _folder(name: str, default: Path) -> Path:
    return Path(_text(name, str(default))).expanduser().resolve()


def _list(name: str, default: str = "") -> list[str]:
    return _text(name, default).replace(",", " ").split()


# == Storage

#: The folder that holds the embedded database and the original files. It defaults to the user's data folder, such as
#: `~/.local/share/footnote`.
DATA_DIR = private_folder(_folder("RAG_DATA_DIR", platformdirs.user_data_path("footnote")))
#: An outside Postgres with pgvector to use instead of the embedded one, as `postgres://USER:PASSWORD@HOST:5432/NAME`.
DATABASE_URL = _text("DATABASE_URL")
if DATABASE_URL and not DATABASE_URL.startswith(("postgres://", "postgresql://")):
    raise SetupError("DATABASE_URL must look like postgres://USER:PASSWORD@HOST:5432/NAME.")
#: The largest file that is accepted, in megabytes.
MAX_FILE_BYTES = int(_number("RAG_MAX_FILE_MB", 500) * 2**20)
#: An S3 bucket that holds the original files instead of the data folder, as `NAME` or `NAME/PREFIX`. No other
#: installation may use it.
S3_BUCKET, _, S3_PREFIX = _text("RAG_S3_BUCKET").removeprefix("s3://").strip("/").partition("/")
#: The access key for that bucket. The machine's AWS profiles and role are not used.
S3_ACCESS_KEY = _text("RAG_S3_ACCESS_KEY")
#: The secret of that access key.
S3_SECRET_KEY = _text("RAG_S3_SECRET_KEY")
#: The bucket's region.
S3_REGION = _text("RAG_S3_REGION", "us-east-1")
#: The address of the S3 server, if it is not Amazon's.
S3_ENDPOINT = _address("RAG_S3_ENDPOINT", "https://HOST", "http", "https")
if S3_BUCKET and not (S3_ACCESS_KEY and S3_SECRET_KEY):
    raise SetupError("RAG_S3_BUCKET needs RAG_S3_ACCESS_KEY and RAG_S3_SECRET_KEY.")

# == Serving

#: The address at which people reach Footnote, such as `https://footnote.example.org`. Links in mail and alerts start
#: with it. With `https`, cookies are secure and a proxy's `X-Forwarded-Proto` is believed.
PUBLIC_URL = _address("RAG_PUBLIC_URL", "https://HOST", "http", "https").rstrip("/")
#: Host names to answer to, besides loopback, `host.docker.internal`, `host.containers.internal`, the
#: address that is served, and the host of `RAG_PUBLIC_URL`.
MORE_HOSTS = _list("RAG_ALLOWED_HOSTS")
#: The addresses or networks of reverse proxies, whose `X-Forwarded-For` is believed.
PROXIES = _list("RAG_PROXIES", "127.0.0.1 ::1")
#: How many calls one API key may make in a minute.
RATE_LIMIT = int(_number("RAG_RATE_LIMIT", 30_000))
if RATE_LIMIT < 1:
    raise SetupError("RAG_RATE_LIMIT is the calls that a key may make in a minute, so it must be 1 or more.")
#: With `warning`, the log leaves out the line for each request and question.
LOG_LEVEL = _text("RAG_LOG_LEVEL", "info").upper()
if LOG_LEVEL not in ("INFO", "WARNING"):
    raise SetupError("RAG_LOG_LEVEL must be info, or warning to leave out each request and question.")

# == Local models

#: The folder of compiled models, which all data folders share. It defaults to the user's cache folder, such as
#: `~/.cache/footnote/models`.
MODEL_DIR = _folder("RAG_MODEL_DIR", platformdirs.user_cache_path("footnote") / "models")
#: The model that turns English text into vectors for [search](search.md#models).
EMBEDDER = _text("RAG_EMBEDDER", "sentence-transformers/all-MiniLM-L6-v2")
#: The model that puts the best English passages in order.
RERANKER = _text("RAG_RERANKER", "cross-encoder/ms-marco-MiniLM-L6-v2")
#: The embedder for collections in other languages.
MULTILINGUAL_EMBEDDER = _text(
    "RAG_MULTILINGUAL_EMBEDDER", "ibm-granite/granite-embedding-97m-multilingual-r2"
)
#: The reranker for collections in other languages.
MULTILINGUAL_RERANKER = _text("RAG_MULTILINGUAL_RERANKER", "cross-encoder/mmarco-mMiniLMv2-L12-H384-v1")
# These have no variable, because thresholds are fitted to them.
READER = "deepset/tinyroberta-squad2"
PLACE_RERANKER = "cross-encoder/qnli-electra-base"
RESPONDENT = "google/flan-t5-base"
SENTENCE_EMBEDDER = "sentence-transformers/all-MiniLM-L6-v2"
JUDGE = "MoritzLaurer/DeBERTa-v3-base-mnli-fever-anli"
MULTILINGUAL_JUDGE = "MoritzLaurer/mDeBERTa-v3-base-xnli-multilingual-nli-2mil7"
NAME_TAGGER = "dslim/bert-base-NER"

# == Models on a server

#: An [embedder on a server](search.md#models-on-a-server), for the collections that allow the LLM.
EMBED_MODEL = _text("RAG_EMBED_MODEL")
#: The address of its OpenAI-style server, such as `http://127.0.0.1:11434/v1`.
EMBED_URL = _address("RAG_EMBED_URL", "http://HOST:PORT/v1", "http", "https")
#: The key that is sent to that server as a bearer token.
EMBED_API_KEY = _text("RAG_EMBED_API_KEY")
#: With `true`, that server may see personal data, and text is not masked for it.
EMBED_TRUSTED = _flag("RAG_EMBED_TRUSTED")
if EMBED_MODEL and not EMBED_URL:
    raise SetupError("RAG_EMBED_MODEL needs RAG_EMBED_URL, such as http://127.0.0.1:11434/v1 for Ollama.")
#: A reranker on a server, for searches in collections that allow the LLM.
RERANK_MODEL = _text("RAG_RERANK_MODEL")
#: The whole address of its call, such as `http://127.0.0.1:8080/rerank`.
RERANK_URL = _address("RAG_RERANK_URL", "http://HOST:PORT/rerank", "http", "https")
#: The key that is sent to that server as a bearer token.
RERANK_API_KEY = _text("RAG_RERANK_API_KEY")
#: With `true`, that server may see personal data, and text is not masked for it.
RERANK_TRUSTED = _flag("RAG_RERANK_TRUSTED")
if RERANK_MODEL and not RERANK_URL:
    raise SetupError("RAG_RERANK_MODEL needs RAG_RERANK_URL, such as http://127.0.0.1:8080/rerank.")

# == LLM

#: The name of the [LLM](llm.md) that writes answers. With it, the server that was chosen in Administration is ignored.
LLM_MODEL = _text("RAG_LLM_MODEL")
#: The address of its server, such as `http://127.0.0.1:11434/v1` for Ollama. Administrators can then
#: choose no other.
LLM_BASE_URL = _text("RAG_LLM_BASE_URL")
#: The key that is sent as a bearer token to `RAG_LLM_BASE_URL`, and to no other address.
LLM_API_KEY = _text("RAG_LLM_API_KEY")
#: With `true`, the server may see [personal data](privacy.md) and page images. With `false`, no administrator
#: can allow that.
LLM_TRUSTED = _flag("RAG_LLM_TRUSTED") if _text("RAG_LLM_TRUSTED") else None
#: The model's context window in tokens, for prompt and reply together. With 0, it is taken from the server.
LLM_CONTEXT = int(_number("RAG_LLM_CONTEXT", 0))
#: Seconds for one call, retries included. A server that falls silent midway can take twice as long to time out.
LLM_TIMEOUT = _number("RAG_LLM_TIMEOUT", 300)
#: The price of a million tokens of prompt, from which each answer's cost is worked out.
LLM_INPUT_PRICE = _number("RAG_LLM_INPUT_PRICE", 0)
#: The price of a million tokens of reply.
LLM_OUTPUT_PRICE = _number("RAG_LLM_OUTPUT_PRICE", 0)
if (LLM_MODEL or LLM_BASE_URL) and not LLM_BASE_URL.startswith(("http://", "https://")):
    raise SetupError("The LLM needs RAG_LLM_BASE_URL, such as http://127.0.0.1:11434/v1 for Ollama.")

# == Sources

# Administrators of the portal are not trusted with the server's disk or its network.
#: The folders under which a folder [source](sources.md) may lie, separated by `:`. Every worker and web server must
#: see them. Without it, no folder can be a source.
_roots = _text("RAG_SOURCE_ROOTS").split(os.pathsep)
SOURCE_ROOTS = [Path(root).expanduser().resolve() for root in _roots if root]
#: The private hosts and networks that a source may reach, such as `wiki.corp,.intra.example,10.1.0.0/16`.
SOURCE_PRIVATE_HOSTS = _list("RAG_SOURCE_PRIVATE_HOSTS")
#: The file in which `rclone config` has set up the remotes that may be [drives](drives.md). Every worker and web
#: server must see it. Without it, no drive can be a source.
_rclone_config = _text("RAG_RCLONE_CONFIG")
RCLONE_CONFIG = Path(_rclone_config).expanduser().resolve() if _rclone_config else None
#: Lets Chromium render pages without its sandbox, which many containers do not allow. A hostile page could then take
#: over the worker.
BROWSER_WITHOUT_SANDBOX = _flag("RAG_BROWSER_WITHOUT_SANDBOX")

# == Mail and alerts

#: The mail server for invitations, password resets and alerts, as `smtp://USER:PASSWORD@HOST:587?from=ADDRESS` or
#: `smtps://…`. Without it, administrators pass links on by hand.
MAIL_URL = _address("RAG_MAIL_URL", "smtp://USER:PASSWORD@HOST:587?from=ADDRESS", "smtp", "smtps")
#: An address that gets each alert as a POST of `{"text", "key", "message", "url"}`. Chat services show `text`.
ALERT_WEBHOOK_URL = _address("RAG_WEBHOOK_URL", "https://HOST/PATH", "http", "https")

# == Slack

#: The bot token of your [Slack app](slack.md), which starts with `xoxb-`.
SLACK_BOT_TOKEN = _text("RAG_SLACK_BOT_TOKEN")
#: That app's app-level token, which starts with `xapp-`.
SLACK_APP_TOKEN = _text("RAG_SLACK_APP_TOKEN")
if SLACK_BOT_TOKEN or SLACK_APP_TOKEN:
    if not (SLACK_BOT_TOKEN.startswith("xoxb-") and SLACK_APP_TOKEN.startswith("xapp-") and PUBLIC_URL):
        raise SetupError(
            "Slack needs RAG_SLACK_BOT_TOKEN (xoxb-…), RAG_SLACK_APP_TOKEN (xapp-…) and RAG_PUBLIC_URL."
        )
    if not find_spec("slack_bolt"):
        raise SetupError(
            'Slack needs an extra. In Footnote’s folder, run .venv/bin/pip install --editable ".[slack]"'
        )

# == Single sign-on

#: The issuer of an OpenID Connect provider, which turns on [single sign-on](people.md). It must start with
#: `https://`, unless the provider runs on this machine.
OIDC_URL = _address("RAG_OIDC_URL", "https://HOST/PATH", "http", "https").rstrip("/")
#: The client ID that the provider gave you.
OIDC_CLIENT_ID = _text("RAG_OIDC_CLIENT_ID")
#: The client secret that the provider gave you.
OIDC_CLIENT_SECRET = _text("RAG_OIDC_CLIENT_SECRET")
#: The scopes to ask for besides `openid`. Some providers send groups only if `groups` is among them.
OIDC_SCOPES = _list("RAG_OIDC_SCOPES", "profile email")
#: The claim that lists a person's groups, in the ID token or the user info.
OIDC_GROUPS_CLAIM = _text("RAG_OIDC_GROUPS_CLAIM", "groups")
#: Switches passwords off, so that the provider alone decides who gets in.
OIDC_ONLY = _flag("RAG_OIDC_ONLY")
if OIDC_ONLY and not OIDC_URL:
    raise SetupError("RAG_OIDC_ONLY needs RAG_OIDC_URL, or nobody could sign in.")
if OIDC_URL and not OIDC_CLIENT_ID:
    raise SetupError("RAG_OIDC_URL needs RAG_OIDC_CLIENT_ID, which the provider gives you.")
# It is TLS that vouches for the provider's tokens.
if OIDC_URL and not re.match(r"https://|http://(localhost|127\.0\.0\.1|\[::1])(:\d+)?(/|$)", OIDC_URL):
    raise SetupError("RAG_OIDC_URL must start with https://, unless the provider runs on this machine.")
