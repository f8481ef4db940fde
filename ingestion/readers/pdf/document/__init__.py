"""What takes all the pages together: running headers, headings, and text that a break has cut."""
