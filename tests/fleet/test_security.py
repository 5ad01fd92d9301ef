import shutil
import subprocess

import pytest

from artjury.runtime.kafka.transport import open_kafka
from artjury.runtime.transport import Outgoing
from artjury.settings.runtime import KafkaSettings
from artjury_contracts.failures import Misconfigured, ServiceDown
from artjury_contracts.topics import Topic
from artjury_loadtest.services import servers
from tests.needs import missing

SELF_SIGNED = (
    "req -x509 -newkey rsa:2048 -nodes -subj /CN=kafka -addext subjectAltName=IP:127.0.0.1"
)
LOGIN = 'org.apache.kafka.common.security.plain.PlainLoginModule required user_jury="sesame";'


@pytest.fixture(scope="module")
def secure(tmp_path_factory):
    if not shutil.which("openssl"):
        missing("This needs openssl.")
    folder = tmp_path_factory.mktemp("secure")
    key, certificate, both = (folder / name for name in ("key.pem", "ca.pem", "both.pem"))
    make = ["openssl", *SELF_SIGNED.split(), "-keyout", key, "-out", certificate]
    subprocess.run(make, check=True, capture_output=True)
    both.write_text(key.read_text() + certificate.read_text())
    properties = {
        "ssl.keystore.type": "PEM",
        "ssl.keystore.location": both,
        "sasl.enabled.mechanisms": "PLAIN",
        "listener.name.sasl_ssl.plain.sasl.jaas.config": LOGIN,
    }
    try:
        server = servers.kafka(folder, secure=(port := servers.free_port(), properties))
    except Misconfigured as error:
        missing(str(error))
    with server:
        yield {
            "bootstrap": f"127.0.0.1:{port}",
            "security_protocol": "SASL_SSL",
            "username": "jury",
            "password": "sesame",
            "ca_file": certificate,
        }


async def test_records_pass_over_sasl_and_tls(secure):
    async with open_kafka(KafkaSettings(**secure)) as transport:
        await transport.publish([Outgoing(Topic.UPLOADS, "a", b"sealed")])
        pages = transport.backlog("test", Topic.UPLOADS, consume=False)
        assert [record.value async for page in pages for record in page] == [b"sealed"]


@pytest.mark.parametrize(
    ("wrong", "cause"),
    [({"password": "hunter2"}, "(?i)authentication"), ({"ca_file": None}, "certificate")],
)
async def test_a_wrong_password_or_an_unknown_certificate_is_named(secure, wrong, cause):
    with pytest.raises(ServiceDown, match=cause) as refusal:
        async with open_kafka(KafkaSettings(**secure | wrong)):
            pass
    assert "hunter2" not in str(refusal.value)
