from xml.sax.saxutils import escape, quoteattr

import pytest

from opboard.read import limits
from opboard.read.rows.secrets import mask
from support.reports import read, read_data, suite, write

# Put together here, so that no scanner takes this file for a leak.
SECRET = "a1B2c3D4e5" * 4
LEAKS = [
    ("https://ci:{}@example.com/a", "https://ci:***@example.com/a"),
    ("postgres://ci:p@{}@db/a", "postgres://ci:***@db/a"),
    ("https://{}@example.com", "https://***@example.com"),
    ("/a?X-Amz-Signature={}&b=1", "/a?X-Amz-Signature=***&b=1"),
    ("/a?token={}", "/a?token=***"),
    ("'Authorization': 'Basic {}'", "'Authorization': 'Basic ***'"),
    ("DB_PASSWORD_PROD={}", "DB_PASSWORD_PROD=***"),
    ("API key: {}", "API key: ***"),
    ("<password>{}</password>", "<password>***</password>"),
    ("machine a.org login ci password {}", "machine a.org login ci password ***"),
    ("Bearer {}", "Bearer ***"),
    ("password = 'two words {}'", "password = '***'"),
    ('"api_key": "{}"', '"api_key": "***"'),
    ("AWS_SECRET_ACCESS_KEY={} next", "AWS_SECRET_ACCESS_KEY=*** next"),
    ("run --token {}", "run --token ***"),
    ("https://ci:ab/{}@example.com/a", "https://ci:***@example.com/a"),
    ("https://{:.16}@example.com", "https://***@example.com"),
    ("https://{}:x-oauth-basic@example.com", "https://***:***@example.com"),
    ("https%3A%2F%2Fci%3A{}%40example.com", "https%3A%2F%2Fci%3A***%40example.com"),
    ("/a?pwd={0:.6}&auth={0:.6}", "/a?pwd=***&auth=***"),
    ("('Authorization', 'Basic {}==')", "('Authorization', 'Basic ***')"),
    ("(b'x-api-key', b'{}')", "(b'x-api-key', b'***')"),
    ("'Authorization': '{}'", "'Authorization': '***'"),
    ("'Cookie': 'theme=dark; session={}'", "'Cookie': 'theme=***'"),
    ("get(url, auth=('ci', '{:.6}'))", "get(url, auth=('ci', '***'))"),
    ('"auth": "{}=="', '"auth": "***"'),
    ("password=b'{}'", "password=b'***'"),
    ("api_key    = '{:.3}'", "api_key    = '***'"),
    ("x          = 1\ntoken      = '{:.3}'", "x          = 1\ntoken      = '***'"),
    ("token='12345678'", "token='***'"),
    ("secret\t=\t1234", "secret\t=\t***"),
    ("slack_token = 'fish'", "slack_token = '***'"),
    ("pwd        = 'fish'", "pwd        = '***'"),
    ("auth       = ('ci', 'fish')", "auth       = ('ci', '***')"),
    ("db:\n  password: |\n    two words\n  user: ci", "db:\n  password: ***\n    ***\n  user: ci"),
    ("password:\n  fish", "password:\n  ***"),
    ("ENV API_KEY fish", "ENV API_KEY ***"),
    ("DB_PASSWORD: fish", "DB_PASSWORD: ***"),
    ("E     password: two words # note", "E     password: *** # note"),
    ("ValueError: Invalid password: fish (try 2)", "ValueError: Invalid password: *** (try 2)"),
    ("run --password fish --quiet", "run --password *** --quiet"),
    ("Command 'run --password=fish' failed", "Command 'run --password=***' failed"),
    ("password=fish&chips", "password=***"),
    ("password=***&chips", "password=***"),  # as 0.1.0 stored it
    ("/a?password=fish&chips&b=1", "/a?password=***&b=1"),
    ("PASSWORD=$fish", "PASSWORD=***"),
    ("f(password=a;b,user=c)", "f(password=***,user=c)"),
    ("password = SecretStr('fish')", "password = SecretStr('***')"),
    ("def f(password: str = 'fish'):", "def f(password: str = '***'):"),
    ("os.environ['API_KEY'] = 'fish'", "os.environ['API_KEY'] = '***'"),
    (r"{{'password': 'a\'b', 'c': 1}}", "{'password': '***', 'c': 1}"),
    (r"{{\"password\": \"fish\"}}", r"{\"password\": \"***\"}"),
    ("curl -uci:$fish&chips url", "curl -uci:*** url"),
    ("connect(password=ab$(c)*{})", "connect(password=***)"),
    ("Server=a;Pwd={:.6};", "Server=a;Pwd=***;"),
    ("DB_PASS={:.6}", "DB_PASS=***"),
    ("DEPLOY_TOKEN={:.12}", "DEPLOY_TOKEN=***"),
    ("'MY_SERVICE_TOKEN': '{:.16}'", "'MY_SERVICE_TOKEN': '***'"),
    ("OPENAI_KEY={}", "OPENAI_KEY=***"),
    ("SECRET_KEY_BASE={}", "SECRET_KEY_BASE=***"),
    ("curl -u ci:{} url", "curl -u ci:*** url"),
    ("['curl', '--user', 'ci:{}']", "['curl', '--user', 'ci:***']"),
    ("docker login -u ci -p {} host", "docker login -u ci -p *** host"),
    ("['docker', 'login', '-p', '{}']", "['docker', 'login', '-p', '***']"),
    ("['upload', '--password', '{:.6}']", "['upload', '--password', '***']"),
    ("got ghp_{}", "got ***"),
    ("pw         = 'fish'", "pw         = '***'"),
    ("db_pw      = 'fish'", "db_pw      = '***'"),
    ("test_password = 'fish'", "test_password = '***'"),
    ("signing_key = 'fish'", "signing_key = '***'"),
    ("key        = '{}'", "key        = '***'"),
    ("creds      = ('ci', 'fish')", "creds      = ('ci', '***')"),
    ("setenv('API_KEY', 'fish')", "setenv('API_KEY', '***')"),
    ("no login with password 'fish'", "no login with password '***'"),
    ("Incorrect API key provided: {}.", "Incorrect API key provided: ***."),
    ("curl -sSu  $USER:fish url", "curl -sSu  $USER:*** url"),
    ("curl -u'ci:two words' url", "curl -u'ci:***' url"),
    ("curl -u :fish url", "curl -u :*** url"),
    ("Authorization:   Bearer   fish", "Authorization:   Bearer   ***"),
    ("twine upload -u __token__ -p fish", "twine upload -u __token__ -p ***"),
    ("redis-cli -h db -a fish", "redis-cli -h db -a ***"),
    ("got glpat-{}", "got ***"),
    ("got hf_{}", "got ***"),
    ("got sk-{}", "got ***"),
    ("got eyJ{0}.eyJ{0}.{0}", "got ***"),
    ("-----BEGIN RSA PRIVATE" + " KEY-----\n{}", "-----BEGIN RSA PRIVATE" + " KEY-----***"),
]
HARMLESS = [
    "test_key_padding_mask_cuda_float32",
    "KeyError: 'token'",
    "Unexpected token: comma",
    "token = 42",
    "if not password:\n    raise ValueError",
    "token=3.5",
    "test_password_reset: failed",
    "python -u test_ops.py::test_add",
    "key        = 'encoder.layer1.conv2d_transpose'",
    "key = 'bfloat16', cache_key = 'conv2d_backward_input'",
    "parametrize('password', ['a'])",
    "password must not be empty",
    "token      = tensor([1, 2])",
    "next_token = 'the'",
    "jwt.InvalidToken: expired",
    "secret     = None",
    "docker login --password-stdin host",
    "python -u tests/test_secret.py::test_a",
    "pad_token='<pad>', eos_token_id=2",
    "EOS_TOKEN_ID=50256 PASSWORD_MIN_LENGTH=8",
    "def login(password: str):",
    "https://example.com:8080/a@b",
    "http://[::1]:8080/a@b",
    "dispatch_key=CompositeImplicitAutograd, forward_pass=True",
    "PWD=/home/runner/work/ops SSH_KEY=/home/runner/.ssh/id PAD_TOKEN=0",
    "PASS: test_comprehensive_add_cuda_float32",
    "pytest -p no:cacheprovider; docker run -u 1000:1000",
    "Authorization: required",
    "password=$PASSWORD",
    "git@example.com:ops/ops.git",
    "task-0123456789abcdef0123456789abcdef",
]


def failure(text, name="t"):
    body = f"<failure message={quoteattr(text)}>{escape(text)}</failure>"
    return f"<testcase name={quoteattr(name)}>{body}</testcase>"


@pytest.mark.parametrize(
    ("text", "expected"),
    [(leak.format(SECRET), masked) for leak, masked in LEAKS] + [(text, text) for text in HARMLESS],
)
def test_masking(tmp_path, text, expected):
    assert mask(text) == mask(expected) == expected
    results = read_data(tmp_path, suite(failure(text))).results
    assert results.select("message", "trace").row(0) == (expected, expected)


def test_nothing_keeps_a_secret_and_tests_stay_apart(tmp_path):
    token = f"ghp_{SECRET}"
    cases = failure(token, f"t[{token}1]") + failure(token, f"t[{token}2]")
    cut = suite(f'{cases}<testcase name="{token}"><')[: -len("</testsuite></testsuites>")]
    files = {f"{token}/a.xml": cut, "environment.txt": f"index: {token}".encode()}
    files["a.log"] = f"FAILED a.py::b[{token}] - {token}\n".encode()
    reading = read(write(tmp_path, files))
    assert reading.results["name"].n_unique() == 3
    assert SECRET not in repr(reading.facts) + reading.results.write_json()


@pytest.mark.parametrize("escape_code", ["\x1b", "#x1B"])
def test_colours_are_stripped_before_masking(tmp_path, escape_code):
    text = f"{escape_code}[1;31mghp_{escape_code}[0m{SECRET} a[0m]"
    assert read_data(tmp_path, suite(failure(text))).results["message"][0] == "*** a[0m]"


def test_a_long_text_keeps_its_start_and_end(tmp_path):
    results = read_data(tmp_path, suite(failure(f"start{'é' * 99_999}end"))).results
    for column, limit in (
        ("message", limits.MESSAGE_CHARACTERS),
        ("trace", limits.TRACE_CHARACTERS),
    ):
        text = results[column][0]
        assert (text[:5], text[-3:], len(text) <= limit) == ("start", "end", True)
        assert "characters left out" in text
