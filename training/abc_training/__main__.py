"""`python -m abc_training`, which is how `torchrun` starts the trainer."""

from abc_training.cli import main

raise SystemExit(main())
