#!/usr/bin/env python
from rag_project.assembly.cli import main

if __name__ == "__main__":
    main()
