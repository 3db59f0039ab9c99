import sys

from vbspider.cli import main

sys.exit(main())
