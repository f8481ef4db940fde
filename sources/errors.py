"""Why a source, or one of its files, cannot be synced."""

from foundation.errors import FootnoteError


class SourceError(FootnoteError):
    status = 502


class Unreachable(SourceError):
    """The server or the disk gives no answer."""

    code = "unreachable"


class Refused(SourceError):
    """It answers, but will not hand this over."""

    code = "refused"


class Gone(SourceError):
    code = "gone"


class NotAllowed(SourceError):
    """The operator has not opened this folder or address to sources."""

    code = "not_allowed"
    status = 422


class Restricted(SourceError):
    code = "restricted"
    default_message = (
        "Only some people may view this page, or one above it. It is left out, since everyone who reads the "
        "collection could read it here."
    )


class StillBeingWritten(SourceError):
    code = "still_being_written"
    default_message = "This file is still being written. It is taken once it stops changing."


class NeedsJavaScript(SourceError):
    code = "needs_javascript"


class BadMetadataFile(SourceError):
    code = "bad_metadata_file"


class Outdated(Exception):
    """The source was changed or deleted while it was being synced."""
