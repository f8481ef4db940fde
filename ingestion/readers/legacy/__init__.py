"""DOC, RTF and PPT. Libraries read their structure, and formatting that those lose is read here."""
