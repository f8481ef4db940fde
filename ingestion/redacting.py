"""Takes personal data out of a whole reading, for collections that ask for it."""

from ingestion.blocks import Box, Properties, Reading
from ingestion.redaction import redact, redact_text
from rag_project.foundation.privacy.detection import find_personal_data


def redact_reading(reading: Reading) -> tuple[Reading, dict[int, list[Box]]]:
    def clean(text: str) -> str:
        return redact_text(text, find_personal_data)

    blocks, blackouts = redact(reading.blocks, find_personal_data)
    properties = Properties(title=clean(reading.properties.title), date=reading.properties.date)
    notes, warnings = list(map(clean, reading.notes)), list(map(clean, reading.warnings))
    return Reading(blocks, properties, reading.pages, notes, warnings), blackouts
