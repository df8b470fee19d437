"""`python -m abc_perception` is `abc-perception`."""

from abc_perception.cli import main

raise SystemExit(main())
