"""Our items as those of zyte-common-items, for projects that come from Zyte API's automatic extraction."""

try:
    from vbspider.zyte.addon import ZyteAddon
    from vbspider.zyte.convert import to_zyte
    from vbspider.zyte.provider import ZyteItemProvider
except ModuleNotFoundError as error:
    raise ModuleNotFoundError(
        f"{error}: install vbspider with its zyte extra, vbspider[zyte]", name=error.name
    ) from None

__all__ = ["ZyteAddon", "ZyteItemProvider", "to_zyte"]
