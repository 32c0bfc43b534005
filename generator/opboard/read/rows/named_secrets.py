"""Mask a value because of its name, whatever the spacing and the value.

`api_key    = 'x'`, `DB_PASSWORD: fish` and `--password a&b` lose their values. `token = 42`,
`password: str` and `pad_token='<pad>'` hold no secret, and stay.
"""

import re

MASK = "***"

KEYS_AND_PASSES = (
    r"(?:api|access|account|auth|deploy|encryption|license|master|private|signing)[_ -]?key"
    r"|(?:admin|db|ftp|mail|mongo|mysql|pg|proxy|redis|root|smtp|ssh|user)[_-]?(?:pass|pw)"
)
SURE_WORDS = (
    rf"password|passwd|passphrase|passcode|secret|{KEYS_AND_PASSES}"
    r"|(?:access|api|auth|bot|gh|github|gitlab|hf|hub|job|private|refresh|session)[_-]?token"
)
# Parsers and language models have tokens too, and a shell has a working directory.
_UNSURE_WORDS = r"token|pwd|credentials?"
_SEPARATOR = r"""\\?["']?\]?[ \t]*(?:: ?\w+ =|[=!:]=|=>?|:)[ \t]*"""
_ARGUMENT = r"""[ \t]+|\\?["'], ?"""  # after an option, in a command or in a list of its words
_NAME = rf"(?:(?i:{SURE_WORDS})[\w-]{{0,40}}|(?i:{_UNSURE_WORDS})|_PASS|\bpw\b)"
# Whatever is masked here holds this. It has no look-around, so that polars can search for it.
NAMED = rf"{_NAME}{_SEPARATOR}|--[\w-]{{0,40}}{_NAME}(?:{_ARGUMENT})"

_NAMED = re.compile(
    rf"(?P<name>(?<![\w-])(?P<option>--)?[\w-]{{0,60}}?{_NAME})"
    rf"(?P<separator>{_SEPARATOR}|(?(option)(?:{_ARGUMENT})(?!-)|(?!)))(?![=:])"
)
_SURE = re.compile(rf"(?i:{SURE_WORDS})|_(?:PASS|PWD|TOKEN)$|^TOKEN$")
_NO_SECRET_NAME = re.compile(
    r"^(?:Invalid|Wrong|Bad|Missing|Expired|Unexpected|Unknown)[_A-Z]|Error$|Exception$"
    r"|(?i:secretary|[_-](?:id|len|length|size|count|file|path|dir|name|type|url|env|stdin)s?$"
    r"|(?:^|_)(?:pad|eos|bos|unk|sep|cls|mask|next|last|first|prev|start|end|stop|special|image"
    r"|per|tik)_?token$)"
)
_TEST = re.compile(r"test[_A-Z]")
_QUOTED = re.compile(
    r"""(?:[\w.]{1,40}\((?=[bru]?["']))?[bru]?(?P<quote>\\?["']|"{3}|'{3})(?!["'])"""
    r"(?P<value>(?:(?!(?P=quote))(?:\\.|[^\r\n]))+)"
)
# Punctuation ends a value only where nothing else follows it, or the next name does.
_END = r"""\\n|\\?["'`]?(?:["'`)\]}>,;:]{0,20}(?:\s|\Z|\\n)|[)\]}]{0,9}[,;](?:\w+=|\\?["']))"""
_BARE = re.compile(rf"(?P<value>(?:(?!{_END})\S)+)")
_IN_QUERY = re.compile(r"""(?P<value>(?:(?!&[\w;.-]+=)[^\s"'<>)\]])+)""")
_REST_OF_LINE = re.compile(r"(?P<value>\S(?:[^\r\n#]|(?<! )#)*(?<![ \t,]))")
_LINE_START = re.compile(r"(?:^|\n)(?:E |- |export )?[ \t]*\Z")
_NO_SECRET = re.compile(
    r"(?i:none|null|nil|true|false|str|bytes|string|required)|Optional\[.*|''|\"\""
    r"|\$\{?[A-Z_]*(?:PASS|PW|SECRET|TOKEN|KEY)[A-Z_]*\}?|\$?\{\{.*|\$?\{[a-z_]+\}?|%s"
)
# What a token of a parser or a model looks like: a number, an object, or code that makes one.
_CODE = re.compile(r"-?\d{1,9}(?:\.\d*)?|[<\[({].*|[\w.]+[(\[].*|self\..*")
_SYMBOL_OR_PATH = re.compile(r"\W+|<.*>|\[.*\]|~?(?:/[\w.-]+)+/?")
_WORD = re.compile(r"""["']?(?:[A-Za-z][a-z]{0,11}|[A-Z_]{1,12})["'.]?""")


def is_secret_name(name: str) -> bool:
    """Whether any value under this name is a credential."""
    return bool(_SURE.search(name)) and not _NO_SECRET_NAME.search(name)


def mask_named(text: str) -> str:
    """The text with `MASK` for each value that its name gives away as a credential."""
    pieces, done = [], 0
    for named in _NAMED.finditer(text):
        if named.start() >= done and (secret := _secret_after(named)):
            pieces += [text[done : secret.start("value")], MASK]
            done = secret.end("value")
    return "".join(pieces) + text[done:]


def _secret_after(named: re.Match[str]) -> re.Match[str] | None:
    text, name, separator = named.string, named["name"], named["separator"]
    # `test_password: failed` is a test's result, and `test_password = 'x'` a variable.
    if _NO_SECRET_NAME.search(name) or (_TEST.match(name) and "=" not in separator):
        return None
    before = text[max(named.start() - 80, 0) : named.start()]
    is_sure = bool(named["option"] or _SURE.search(name)) or before.endswith(";")
    is_whole_line = bool(_LINE_START.search(before)) and " " in separator and not named["option"]
    quoted = _QUOTED.match(text, named.end())
    unquoted = _IN_QUERY if before.endswith(("?", "&")) else _BARE
    found = quoted or unquoted.match(text, named.end())
    if not found or (not quoted and _NO_SECRET.fullmatch(found[0])):
        return None
    if is_sure:
        return found if quoted or not is_whole_line else _REST_OF_LINE.match(text, named.end())
    value = found["value"]
    is_prose = separator.startswith(":") and not is_whole_line and _WORD.fullmatch(value)
    is_code = not quoted and _CODE.fullmatch(value)
    return None if is_prose or is_code or _SYMBOL_OR_PATH.fullmatch(value) else found
