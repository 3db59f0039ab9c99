"""Exit with 0 if vbspider can start a browser, and otherwise with the fix."""

import asyncio
import sys

from vbspider.errors import BrowserError
from vbspider.render.chromium.manager import start_chromium


async def main() -> None:
    await (await start_chromium(None)).close()


try:
    asyncio.run(main())
except BrowserError as error:
    sys.exit(str(error))
