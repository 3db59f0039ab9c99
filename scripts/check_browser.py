"""Exit with 0 if vbspider can start a browser, and otherwise with the fix."""

import asyncio
import sys

from vbspider.errors import BrowserError
from vbspider.render.chromium.manager import BrowserManager


async def main() -> None:
    manager = BrowserManager()
    await manager.running()
    await manager.close()


try:
    asyncio.run(main())
except BrowserError as error:
    sys.exit(str(error))
