"""Every value here is made up."""

import pytest

from workbench.text.safety import MASK, mask_excerpt, mask_secrets, secrets_in

BODY = ["Qk1v" * 16, "Zm9v" * 16, "YmFy" * 16, "c2hvcnQ="]
KEY = ["-----BEGIN RSA PRIVATE KEY-----", *BODY, "-----END RSA PRIVATE KEY-----"]


@pytest.mark.parametrize(
    "marked",
    [
        "amqp://:«wombatpie»@mq",
        "redis://:«w0m@bat$pie»@cache:6379/0",
        "deploy --api-token «w0mbatpie77» --now",
        "deploy --client-secret «wombatpieWithGravy» --now",
        "deploy --api-token «wombatpie» --now",
        "deploy --api-token «wombatpie»",
        "deploy --api-token «wombatpie»\r\nls",
        "deploy --api-token «wombatpie» | tee log",
        "deploy --api-token «wombatpie» && ls",
        "deploy --api-token «wombatpie» \\\n  --now",
        "run `deploy --api-token «wombatpie»` again",
        '{"command": "deploy --api-token «wombatpie»"}',
        "deploy --api-token=«wombatpie»",
        "it ends in Pwd=«wombat»; as usual",
        "deploy --db-pass=«w0mbatpie»",
        "deploy --access-key «'wombatpie'»",
        "Server=db;Uid=app;Pwd=«wombat»;Port=1",
        "Server=db; User Id=app; Password=«wom&bat!pie»; Port=1",
        "Pwd=«wombat»;Server=db",
        "DSN=shop;PWD=«{wom;bat}»;",
        "AccountName=shop;AccountKey=«d29tYmF0==»;",
        "DB_PASSWORD=«w0mbatpie&gravy» make",
        "DB_PASSWORD=«wom&bat(pie)x» make",
        "password: «w0m&batpie*gravy^3»",
        "password=«w0mbatpie;gravy»",
        "/login?password=«w0mbatpie&gravy»&page=2",
        "token=«w0mbatpie77» && make",
        'password = «"wom$bat{pie"»',
        "the password is «wombatpie»",
        "The wifi password is «wombat», so join it",
        "my password for the db is «WombatPie» these days",
        "the passphrase is «wombat-pie-with-gravy» until May",
        'the passphrase is «"wombat pie with gravy"»',
        "I changed the admin password to «wombatpie».",
        "a «<private>one\ntwo</private>» b «<PRIVATE>three</Private>» c",
        "«<private>one <private>two</private> three</private>» four",
        "`«<private>one</private>»`",
        # As release 0.1.0 left them.
        "DB_PASSWORD=«[secret]&gravy» make",
        f"1→«[secret]→{BODY[0]}\n 3→{BODY[1]}»",
    ],
)
def test_each_kind_is_masked_whole_and_once(marked):
    text = marked.replace("«", "").replace("»", "")
    parts = marked.replace("»", "«").split("«")
    assert secrets_in(text) == parts[1::2]
    assert mask_secrets(text) == MASK.join(parts[::2])
    assert secrets_in(mask_secrets(text), loosely=True) == []


@pytest.mark.parametrize(
    "form",
    [
        "{1}\n",
        "{0:6}→{1}\n",
        "{0:6}\t{1}\r\n",
        "{0} | {1}\n",
        "certs/a.pem:{0}:{1}\n",
        "+{1}\n",
        "> {1}\n",
        '  "{1}\\n" +\n',
        "{1}\\n",
    ],
)
@pytest.mark.parametrize("shown", [slice(None), slice(3), slice(2, None)])
def test_a_key_is_masked_however_it_is_shown(form, shown):
    lines = "".join(form.format(*each) for each in enumerate(KEY[shown], 1))
    masked = mask_secrets(f"Here it is:\n{lines}\nThat is all.")
    assert not any(line in masked for line in BODY)
    assert masked.startswith("Here it is:") and masked.endswith("That is all.")


@pytest.mark.parametrize(
    "text",
    [
        "PWD=/home/robin; OLDPWD=/srv/shop2; pwd: /srv/shop2024",
        "http://localhost:8080/@robin and ssh://git@host:22/x",
        "--token-file tokens2.txt --max-tokens 10000000 --token $TOKEN2 --password prompts you",
        "pass the --api-token argument - or --token=$TOKEN, or --secret=path/to/file",
        "usage: deploy --api-token API_TOKEN\n  --password PASSWORD\n  --token string\n",
        "Server=db;Pwd=${DB_PASS};Password={password};",
        "token = tokens2[0]; DB_PASSWORD=os.getenv(name); PASSWORD=YOUR_PASSWORD",
        "The password is required. The password is incorrect, or the password is missing.",
        "the password is stored in the vault and the password is optional",
        "Wrap it in `<private>` and `</private>`.",
        "connected to <private> as <private>",
    ],
)
def test_lookalikes_stay(text):
    assert mask_secrets(text) == text


def test_a_lone_tag_in_an_excerpt_hides_its_side():
    assert mask_secrets("a <private>b", loosely=True) == "a [secret]"
    assert mask_secrets("a</private> b", loosely=True) == "[secret] b"


def test_an_excerpt_is_masked_by_what_its_source_hid():
    secrets = secrets_in("<private>Be brief. my knee is bad</private> the password is wombatpie")
    assert mask_excerpt("My knee is bad.", secrets) == MASK
    assert mask_excerpt("Log in with wombatpie", secrets) == "Log in with [secret]"
    assert mask_excerpt("Coil the ropes", secrets) == "Coil the ropes"
