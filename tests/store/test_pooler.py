import os
import socket
import subprocess
import tempfile
from contextlib import contextmanager, suppress
from pathlib import Path

import psycopg
import pytest

from beltsort.errors import SetupError
from beltsort.store import open_store
from tests.support.tools import eventually, require


@contextmanager
def pgbouncer(postgres, settings):
    program = require("pgbouncer", "/usr/sbin/pgbouncer")
    name = postgres.new_database().rpartition("/")[2]
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    url = f"postgresql://test@127.0.0.1:{port}/{name}"

    def answers():
        with suppress(psycopg.OperationalError), psycopg.connect(url):
            return True

    with tempfile.TemporaryDirectory() as folder:
        os.chmod(folder, 0o755)
        (Path(folder) / "pool.ini").write_text(
            f"[databases]\n{name} = host=127.0.0.1 port={postgres.port} user=test\n[pgbouncer]\n"
            f"listen_addr = 127.0.0.1\nlisten_port = {port}\nunix_socket_dir =\nauth_type = any\n"
            f"{settings}\n"
        )
        with subprocess.Popen(
            [program, "-q", "pool.ini"], cwd=folder, **postgres.run_as
        ) as process:
            try:
                eventually(answers)
                yield url
            finally:
                process.kill()


@pytest.mark.parametrize("sessions", [1, 2, 3, 6])
@pytest.mark.parametrize("in_turns", [0, 1])
def test_a_pooler_in_transaction_mode_is_refused(postgres, sessions, in_turns):
    with pgbouncer(postgres, f"pool_mode = transaction\nserver_round_robin = {in_turns}") as url:
        clients = [psycopg.connect(url) for _ in range(sessions)]
        for client in clients:
            client.execute("SELECT 1")
        for client in clients:
            client.commit()
            client.close()
        with pytest.raises(SetupError, match="transaction mode"):
            open_store(url)


def test_a_pooler_in_session_mode_is_as_good_as_none(postgres):
    with pgbouncer(postgres, "pool_mode = session") as url:
        open_store(url).close()
        with psycopg.connect(url) as connection:
            assert connection.execute("SELECT count(*) FROM jobs").fetchone() == (0,)
