"""A server's requests are found with no point named."""
import ssl
import subprocess
import sys

import pytest
from run_support import wait_until
from servers_support import (SOURCES, ask, connect, interrupt, nearly, port_of, program,
                             requests_in, send_load)


@pytest.mark.parametrize("style", ["epoll", "threads", "prefork", "fork", "passed", "copy",
                                   "stdio", "dprintf"])
def test_each_turn_is_one_request(runner, style):
    process = runner.start("---", program(runner), style)
    sent = send_load(port_of(process), parts=(b"hel", b"lo\n"))
    interrupt(runner, process)
    assert nearly(requests_in(runner), sent)
    assert not [code for code in runner.notes() if "requests" in code]


def test_a_unix_socket_is_counted(runner):
    process = runner.start("--sampler", "timer", "---", program(runner), "epoll", "socket")
    port_of(process)
    sent = send_load(runner.folder / "socket")
    interrupt(runner, process)
    assert nearly(requests_in(runner), sent)


@pytest.mark.parametrize("version", [ssl.TLSVersion.TLSv1_2, ssl.TLSVersion.TLSv1_3])
def test_handshakes_and_farewells_of_tls_are_no_requests(runner, version):
    subprocess.run(["openssl", "req", "-x509", "-newkey", "ed25519", "-nodes", "-subj", "/CN=test",
                    "-keyout", "key.pem", "-out", "certificate.pem"], cwd=runner.folder, check=True,
                   capture_output=True)
    context = ssl.create_default_context(cafile=runner.folder / "certificate.pem")
    context.maximum_version = version
    context.set_alpn_protocols(["h2", "http/1.1"])
    process = runner.start("---", sys.executable, SOURCES / "tls.py")
    port = port_of(process)
    for _ in range(10):
        with context.wrap_socket(connect(port), server_hostname="test") as client:
            ask(client, 2)
            client.unwrap().close()
    assert "HTTP/2" in interrupt(runner, process)
    assert nearly(requests_in(runner), 20)


def test_load_inside_the_run_is_not_counted(runner):
    load = ("import sys; from servers_support import *; send_load(int(input()), 1, 50); "
            "os.killpg(0, signal.SIGINT)")
    process = runner.start("---", "sh", "-c", f'"$0" | "$1" -c "{load}"', program(runner),
                           sys.executable, env={"PYTHONPATH": str(runner.root / "tests/behaviour")})
    process.communicate(timeout=60)
    assert nearly(requests_in(runner), 50)


@pytest.mark.parametrize("point, counted", [("requests:unix", 60), ("requests", 70)])
def test_a_port_can_be_named(runner, point, counted):
    process = runner.start("-p", point, "---", "bash", "-c", '"$0" epoll socket | "$0" epoll',
                           program(runner))
    send_load(port_of(process), 1, 10)
    runner.wait_for_file("socket")
    wait_until(lambda: listens(runner.folder / "socket"))
    send_load(runner.folder / "socket")
    errors = interrupt(runner, process)
    assert nearly(requests_in(runner), counted)
    assert ("counted together" in errors) == (point == "requests")


def listens(path):
    try:
        connect(path).close()
    except ConnectionRefusedError:
        return False
    return True


def test_the_wrong_port_is_explained(runner):
    process = runner.start("-p", "requests:1", "---", program(runner))
    port = port_of(process)
    send_load(port)
    assert f"port {port}" in interrupt(runner, process)
    assert not requests_in(runner)


@pytest.mark.parametrize("port", ["0", "65536", "http", ""])
def test_a_bad_port_is_refused(runner, port):
    assert "is not a port" in runner.run("-p", f"requests:{port}", "---", "true", status=2)


@pytest.mark.parametrize("point", ["requests@program=nginx", "requests:80@thread=main"])
def test_a_limit_is_refused(runner, point):
    assert "requests:8080" in runner.run("-p", point, "---", "true", status=2)


def test_a_named_point_takes_their_place(runner):
    process = runner.start("-p", "call:send", "---", program(runner))
    send_load(port_of(process))
    interrupt(runner, process)
    assert [point["name"] for point in runner.json("report")["points"]] == ["call:send"]


@pytest.mark.parametrize("opening, word", [(b"GET /a\nGET /b\n", "pipeline"),
                                           (b"PRI * HTTP/2.0\r\n", "multiplex")])
def test_an_unsure_count_is_pointed_out(runner, opening, word):
    process = runner.start("---", program(runner))
    send_load(port_of(process), parts=(opening,))
    interrupt(runner, process)
    assert any(word in warning for warning in runner.json("report")["warnings"])


def test_one_batch_among_many_requests_is_no_pipelining(runner):
    process = runner.start("---", program(runner))
    port = port_of(process)
    send_load(port, 1, 1, parts=(b"CONFIG GET save\nCONFIG GET appendonly\n",))
    send_load(port)
    assert "pipeline" not in interrupt(runner, process)


def test_the_go_ahead_for_an_upload_is_no_reply(runner):
    process = runner.start("---", program(runner))
    with connect(port_of(process)) as client:
        for _ in range(20):
            ask(client, parts=(b"PUT /a HTTP/1.1\r\nExpect: 100-continue\r\n\r\n",))
            ask(client, parts=(b"body\n",))
            ask(client, parts=(b"POST /a HTTP/1.1\r\nContent-Length: 0\r\n\r\n",))
    interrupt(runner, process)
    assert nearly(requests_in(runner), 40)


def test_latency_has_percentiles(runner):
    process = runner.start("---", program(runner))
    with connect(port_of(process)) as client:
        wait_until(lambda: ask(client, 1000) or len(runner.rows("experiments")) >= 6)
    interrupt(runner, process)
    report = runner.json("report", "--point", "requests", "--metric", "p50")
    assert not [text for text in report["warnings"] if "not a flow" in text or "out :" in text]
    point = report["points"][0]
    assert point["metric"] == "p50" and point["baseline_ns"] > 0
