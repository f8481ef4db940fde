"""People: signing in, invitations, passwords, single sign-on and API keys."""
