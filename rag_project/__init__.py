"""Joins the apps into a site: settings, addresses, the API and the processes that serve them."""

import platform
import sys

# Before any other import, which would fail there with a message that helps nobody.
if sys.platform == "win32":
    sys.exit("Footnote does not run on Windows itself. Use WSL 2 or Docker.")
if sys.platform == "darwin" and platform.machine() == "x86_64":
    sys.exit("Footnote does not run on an Intel Mac, or with an Intel build of Python. Use Docker.")
