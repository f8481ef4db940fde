"""Makes a small export that every later release must import. Run it once for each release:

python -m tests.operations.exports.make tests/operations/exports/VERSION.zip
"""

import os
import sys
from pathlib import Path

import django
from django.conf import global_settings, settings


def main(path):
    os.environ["DJANGO_SETTINGS_MODULE"] = "tests.settings"
    django.setup()
    settings.PASSWORD_HASHERS = global_settings.PASSWORD_HASHERS

    from operations.transfer.exporting import export_to
    from rag_project.schema import migrate
    from tests.library import disconnect
    from tests.operations.exports import contents

    with settings.EMBEDDED_DATABASE.running():
        migrate()
        collection = contents.add_people_and_documents()
        contents.add_corrected_scan(collection)
        contents.add_unfinished_documents(collection)
        export_to(path)
        disconnect()


if __name__ == "__main__":
    main(Path(sys.argv[1]))
