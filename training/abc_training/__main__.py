"""`python -m abc_training`, which is how `torchrun` starts the trainer."""

from abc_training.commands.cli import main

raise SystemExit(main())
