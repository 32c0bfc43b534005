"""Mask credentials, because the site is public."""

import hashlib
import re

from opboard.read.rows.named_secrets import (
    KEYS_AND_PASSES,
    MASK,
    SURE_WORDS,
    is_secret_name,
    mask_named,
)

_SPACE = r" \t\r\n"
# It starts as no variable or placeholder does. A bracket ends it unless more of it follows.
_FIRST = rf"""[^{_SPACE}"'`&,;<>\\()\[\]{{}}*$]"""
_NEXT = rf"""(?:[^{_SPACE}"'`&,;<>\\)\]}}]|[<>)\]}}]+[A-Za-z0-9*$!#%@^])"""
_VALUE = f"{_FIRST}{_NEXT}*"
_WORD = rf"""[^{_SPACE}"'\\]+"""  # of a command
_KEY = r"[A-Za-z0-9_+-][A-Za-z0-9_.+/=-]"  # starts as no path does; a rule adds the length
_QUOTE = r"""\\?["']"""
_EQUALS = r"[ \t]*[=:][ \t]*"
_IS = rf"(?:{_QUOTE})?{_EQUALS}(?:[bru]?{_QUOTE})?"
_THEN = rf"{_QUOTE}, ?b?{_QUOTE}"  # the next item of a tuple or a list
_ARGUMENT = rf"(?:{_THEN}|[ =]*(?:{_QUOTE})?)"
_USER = r"""[ "'](?:-[sSfLkv]{0,5}[uU]|--(?:proxy-)?user)"""  # curl's option
# A digit with many letters and digits after it, which no word has and few names do.
_RANDOM = r"[A-Za-z0-9+/]{0,40}[0-9][A-Za-z][A-Za-z0-9+/=]{9,}"
_START = r"(?:^|[^A-Za-z0-9])"
_TAKES_P = "login|sshpass|mysql[a-z]*|mongo[a-z]*|twine"  # commands whose -p is a password
# In capitals these name an environment variable; in lower case, `key` is any mapping's.
_VARIABLE = r"_(?:KEY|TOKEN|AUTH|PAT|CREDENTIALS?)"

# Each rule has two groups: what is kept before the secret, and what is kept after it.
# They run in Python and in polars, so they use no look-around.
RULES = (
    (
        r"(-----BEGIN [A-Z ]{0,20}PRIVATE KEY(?: BLOCK)?-----)(?s:.*?)"
        r"(-----END [A-Z ]{0,20}PRIVATE KEY(?: BLOCK)?-----|\Z)"
    ),
    # In an address. Digits and a slash are a port.
    rf"""(://[^{_SPACE}/:@"']*:)[^{_SPACE}/"']+(@)""",
    rf"""(://[^{_SPACE}/:@"'\[]*:)[0-9]*[^{_SPACE}/"'0-9$][^{_SPACE}"'@]{{0,200}}(@)""",
    r"(://)[A-Za-z0-9_.-]{16,}((?::\*\*\*|:)?@)",
    rf"""(%3[Aa])[A-Za-z0-9_.~-][^{_SPACE}&"']{{0,200}}?(%40)""",
    (
        r"((?i:[?&](?:amp;)?(?:token|key|sig|signature|auth|pwd|pass|jwt|session(?:id)?"
        rf"|x-(?:amz|goog)-(?:signature|credential|security-token)))=){_VALUE}()"
    ),
    # In a header.
    rf"((?i:authorization)(?:{_IS}|{_THEN})(?i:basic|bearer|token|negotiate|apikey) +){_VALUE}()",
    rf"((?i:authorization|api-key|-token)(?:{_IS}|{_THEN})){_KEY}{{11,}}()",
    rf"""((?i:cookie)(?:{_IS}|{_THEN})[A-Za-z0-9_.-]{{1,100}}=)[^\r\n"'\\]+()""",
    r"((?i:bearer) )[A-Za-z0-9._~+/=-]{16,}()",
    # In a command.
    rf"""({_USER} *["'][\w.@$-]{{0,100}}:)[^\r\n"':][^\r\n"']*()""",
    rf"""({_USER}{_ARGUMENT}(?:[A-Za-z_$][\w.@${{}}-]{{0,100}})?:)[^{_SPACE}"'\\:][^{_SPACE}"'\\]*()""",
    rf"""((?:{_TAKES_P})[ "'](?:[^\r\n]{{0,100}}?[ "'])?-p{_ARGUMENT}){_WORD}()""",
    rf"(redis-cli (?:[^\r\n]{{0,100}}? )?-a |wandb login |(?: -password|--pass)[ =]){_VALUE}()",
    # In a sentence, or beside its name in a call or a pair.
    rf"""((?i:password|api[ _]?key)(?: is| provided:)? ["'])[^{_SPACE}"']+(["'])""",
    rf"""((?i:password|token|api[ _]?key)(?: is| provided:)? ["']?){_RANDOM}()""",
    rf"""(\((?:{_QUOTE})[\w-]{{0,40}}(?:(?i:{SURE_WORDS})|_TOKEN){_THEN})[^"'\r\n]+({_QUOTE}\))""",
    # In a file of settings, as on the line below its name in YAML, or in a call.
    rf"((?:^|\n)(?:E )?[ \t]*[\w-]*(?i:{SURE_WORDS}):[ |>-]*\n(?:E )?[ \t]+)[^ \t\n][^\n]*()",
    rf"(\bENV +\w*(?:(?i:{SURE_WORDS})|_TOKEN) +){_WORD}()",  # Dockerfile
    rf"(<[\w:-]*(?i:{SURE_WORDS})>)[^<\r\n]+(</)",
    rf"(machine [^{_SPACE}]+[{_SPACE}]+login [^{_SPACE}]+[{_SPACE}]+password ){_VALUE}()",  # netrc
    rf"""((?i:auth|creds|credentials)(?:{_EQUALS}(?:[A-Za-z]{{0,20}}Auth)?)?\(["'][^"'\r\n]{{1,100}}{_THEN})[^"'\r\n]+()""",
    rf"((?:{_VARIABLE}){_IS}){_KEY}{{11,}}()",
    rf"((?i:token|auth|pwd){_IS}){_KEY}{{15,}}()",
    rf"""((?i:auth|cookie|key|_pass){_EQUALS}b?["']){_RANDOM}(["'])""",
    # Keys that their issuers mark.
    r"()(?:gh[pousr]_[A-Za-z0-9]{20,}|github_pat_[A-Za-z0-9_]{20,})()",
    r"()(?:gl(?:pat|cbt|dt|ptt|rt)-[A-Za-z0-9_.-]{16,}|xox[abeprs]-[A-Za-z0-9-]{10,})()",
    r"()(?:(?:AKIA|ASIA)[0-9A-Z]{16}|AIza[A-Za-z0-9_-]{35}|pypi-Ag[A-Za-z0-9_-]{30,})()",
    rf"({_START})(?:(?:hf|npm)_[A-Za-z0-9]{{30,}}|[sr]k_live_[A-Za-z0-9]{{16,}})()",
    rf"({_START})(?:sk-(?:ant|proj)-|nvapi-|sk-[A-Za-z0-9]{{12}})[A-Za-z0-9_-]{{8,}}()",
    rf"({_START})eyJ[A-Za-z0-9]{{8,}}\.[A-Za-z0-9_-]{{8,}}\.[A-Za-z0-9_-]*()",
    r"(hooks\.slack\.com/services/)[A-Za-z0-9/]{20,}()",
)
# Whatever a rule matches holds one of these, and nearly all text holds none.
HINT = (
    rf"(?i:passw|passphrase|passcode|secret|token|bearer|auth|cookie|pwd|cred|{KEYS_AND_PASSES}"
    r"|[?&;-](?:key|sig|signature|pass|jwt|session(?:id)?)="
    r"""|(?:key|_pass|pw)["']?[ \t]*[=:]|--pass|redis-cli|wandb login)"""
    rf"""|_(?:KEY|PAT|PASS)|://[^ \t\r\n/]*[:@]|%40|[ "']-p|{_USER}"""
    r"|gh[pousr]_|github_pat|gl(?:pat|cbt|dt|ptt|rt)-|xox|AKIA|ASIA|AIza|pypi-|hf_|npm_|k_live"
    r"|sk-|nvapi-|eyJ|hooks\.slack"
)


def mask(text: str) -> str:
    """The text with `***` in place of each credential."""
    if re.search(HINT, text):
        for rule in RULES:
            text = re.sub(rule, rf"\g<1>{MASK}\g<2>", text)
        text = mask_named(text)
    return text


def mask_name(name: str) -> str:
    """Mask a name, and keep it apart from names that differ from it only in the secret."""
    masked = mask(name)
    if masked == name:
        return name
    return f"{masked} #{hashlib.sha256(name.encode()).hexdigest()[:10]}"


def mask_path(path: str) -> str:
    return "/".join(map(mask_name, path.split("/"))) if re.search(HINT, path) else path


def mask_setting(key: str, value: str) -> str:
    """Mask a value, all of it if its key says that it is a credential."""
    name = re.sub(r" \(.*\)$", "", key)
    is_credential = is_secret_name(name) or re.search(rf"(?:{_VARIABLE}|(?i:token|^pass))$", name)
    is_key = key.lower().endswith(("_key", " key")) and re.fullmatch(r"[\w+/=]{16,}", value)
    # `tiktoken==0.7.0` holds no token.
    is_package = re.fullmatch(r"[a-z]+token", key) and re.fullmatch(r"\d+(?:\.\d+)+", value)
    return MASK if (is_credential or is_key) and not is_package else mask(value)
