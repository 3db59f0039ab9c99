"""Lists of Chinese, Japanese and Korean names, where a space parts two people and no capital marks a name."""

from functools import cache

from vbspider.values.name_words import TOKEN, TRIM, WORD, listed


@cache
def _characters(name: str) -> frozenset[str]:
    return frozenset("".join(listed(name)))


@cache
def _outlet_endings() -> tuple[str, ...]:
    return tuple(listed("outlet_endings"))


def is_chinese_name(name: str) -> bool:
    """Whether this has the length of a Chinese or Korean personal name, and opens with a common surname."""
    return 2 <= len(name) <= 4 and name[0] in _characters("surnames") and not is_outlet(name)


def is_outlet(name: str) -> bool:
    """Whether it ends as the names of papers, agencies and news sites do."""
    return name.endswith(_outlet_endings())


def unspaced_names(segment: str, cued: bool) -> list[str]:
    tokens: list[str] = []
    for token in TOKEN.findall(segment.replace("╱", "/")):
        token = token.strip(TRIM + "。")
        if len(token) > 2 and is_chinese_name(bare := token.rstrip("0123456789*")) and len(token) - len(bare) < 3:
            token = bare
        if not token or token in ",;/，、；／&和与與" or token.isdigit():
            continue
        # Two-character names are padded to line up with the others: "张 三".
        if tokens and len(tokens[-1]) == 1 and len(token) <= 2:
            tokens[-1] += token
        elif tokens and token.isascii() and tokens[-1].isascii():
            tokens[-1] += f" {token}"
        else:
            tokens.append(token)
    pair = len(tokens) == 2 and " ".join(tokens) in segment and all(len(one) <= 3 for one in tokens)
    if pair and not is_chinese_name(tokens[1]) and not any(map(is_outlet, tokens)) and not is_chinese_name(tokens[0]):
        return [" ".join(tokens)]  # a Japanese family name and given name
    names = []
    for token in tokens:
        personal = is_chinese_name(token) and _characters("prose_characters").isdisjoint(
            token[1:] if len(token) > 3 else ""
        )
        plausible = (
            1 < len(token) <= (16 if cued or "·" in token or token.isascii() else 10)
            and WORD.fullmatch(token.replace(" ", ""))
            and (
                _characters("prose_characters").isdisjoint(token)
                or (len(tokens) == 1 and len(token) <= 6 and token[0] not in _characters("prose_characters"))
            )
            and not token[0].isdigit()
        )
        if not personal and not plausible:
            if not cued:
                return []
            break
        names.append(token)
    people = [name for name in names if is_chinese_name(name) or "·" in name]
    if not people:
        return names if cued or len(names) == 1 else []
    # Beside people, an outlet or an institution is their employer.
    employers = _outlet_endings() + tuple(listed("institutions"))
    return [
        name
        for name in names
        if name in people or (len(name) <= 3 and not name.endswith(employers) and (cued or "、" in segment))
    ]
