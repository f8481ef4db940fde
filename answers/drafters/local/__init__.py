"""The drafter that needs no LLM. It answers with the place that answers, in the source's own words."""
