"""The engines of the bench, by name."""

from .cartridge import Cartridge
from .docsify import Docsify, HashDocsify
from .hexo import Hexo
from .machina import Machina
from .oscar import Oscar
from .pelican import Pelican
from .spirit import Spirit
from .vendure import VendureAngular, VendureReact, VendureVue
from .wordpress import ChineseWordPress, WordPress

KINDS = Machina, Spirit, Oscar, Cartridge, WordPress, ChineseWordPress, Hexo, Pelican, Docsify
APPLICATIONS = HashDocsify, VendureReact, VendureVue, VendureAngular
ENGINES = {kind.name: kind() for kind in (*KINDS, *APPLICATIONS)}
