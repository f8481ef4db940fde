#!/usr/bin/env python
from rag_project.cli import main

if __name__ == "__main__":
    main()
