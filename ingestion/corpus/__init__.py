"""Looking after stored documents: access, details, editions and the trash."""
