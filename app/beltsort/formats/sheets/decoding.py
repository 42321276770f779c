"""Turns bytes into text. Statistical guessers fail on short tables, so the header decides."""

import re

from beltsort.errors import invalid

# UTF-16 with no byte order mark also passes for UTF-8, so it is looked for first.
_WIDE = {"utf-16-le": r"[\s,;.][0-9]", "utf-16-be": r"[\s,;.][0-9]"}
# Words of a header that give an encoding away, when they come out right in it.
_TELLTALES = {
    "cp1250": "výšk|vzor[ek]|wysoko|próbk|magasság|višin|visin[ae]|uzorak|înăl[tţ]|číslo",
    "cp1251": "высот|висот|височин|образец|зразок|проба|номер|длина|масса",
    "cp1253": "ύψος|υψοσ|ύψοσ|υψος|δείγμα",
    "cp1254": "yükseklik|numune",
    "cp1257": "aukštis|augstums|kõrgus|mėgin|paraugs",
    "cp1255": "גובה",
    "cp1256": "ارتفاع",
    "cp932": "高さ|試料|試験|番号",
    "gbk": "高度|样品|试样|编号",
    "cp950": "高度|樣品|編號",
    "cp949": "높이|시료",
    "cp1252": "höhe|höjd|høyde|højde",
    "cp850": "höhe",
    "mac-roman": "höhe",
}
_OTHER_FILES = {
    b"%PDF": "a PDF",
    b"\x89PNG": "a picture",
    b"\xff\xd8\xff": "a picture",
    b"\x1f\x8b": "compressed with gzip",
}
_MARKUP = re.compile(r"\s*+<(?:\?xml|!doctype|html|table|head|meta)\b", re.IGNORECASE)
_HEAD_BYTES = 16384


def decode(data: bytes, option: str | None, warnings: list[str]) -> tuple[str, str]:
    """Return the text, with `\\n` for every line end, and the name of its encoding."""
    for start, kind in _OTHER_FILES.items():
        if data.startswith(start):
            raise invalid(f"the file is {kind}, not a sheet; save the table as CSV or .xlsx")
    text, encoding = (_decoded_as(data, option), option) if option else _decoded(data, warnings)
    # Files that were joined carry a BOM in the middle, and DOS ends a file with Ctrl-Z.
    text = text.replace("\ufeff", "").replace("\u200b", "").removesuffix("\x1a")
    if _MARKUP.match(text):
        raise invalid("the file is HTML or XML; open it in a spreadsheet and save it as .xlsx")
    return re.sub("\r\r?\n|\r", "\n", text), re.sub("^cp(?=125)", "windows-", encoding)


def _decoded(data: bytes, warnings: list[str]) -> tuple[str, str]:
    from bs4.dammit import UnicodeDammit

    suggested = _suggested(data, _TELLTALES)
    # Latin-1 fits any bytes, which keeps the library from asking a statistical guesser.
    tried = [*_suggested(data, _WIDE), "utf-8", *suggested, "cp1252", "cp1250", "latin-1"]
    found = UnicodeDammit(data, user_encodings=tried)
    encoding = re.sub("(?<=16|32)[lb]e$", "", found.original_encoding or "utf-8")
    if not encoding.startswith("utf") and encoding not in suggested:
        warnings.append(
            f"The file was read as {encoding.replace('cp', 'Windows-')}. If accented letters look "
            "wrong, name its encoding, as encoding=cp1250."
        )
    return found.unicode_markup or "", encoding


def _suggested(data: bytes, telltales: dict[str, str]) -> list[str]:
    head = data[:_HEAD_BYTES]
    return [e for e, word in telltales.items() if re.search(word, head.decode(e, "ignore").lower())]


def _decoded_as(data: bytes, encoding: str) -> str:
    try:
        return data.decode(encoding)
    except UnicodeError as error:
        row = data.count(b"\n", 0, getattr(error, "start", 0)) + 1
        raise invalid(f"row {row} is not {encoding} text; correct the encoding option") from None
