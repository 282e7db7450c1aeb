import sys

from crosshead.cli import main

sys.exit(main())
