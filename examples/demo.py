"""Show a shuffled tray being read, sorted and verified. An argument sets the seconds of a move."""

import os
import signal
import socket
import subprocess
import sys
import time
import webbrowser
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from beltsort.client import Client

CONFIG = """
port = {port}
database = "sqlite:///demo.db"
state_dir = "state"
log_level = "warning"

[arms.demo]
driver = "simulated"
slots = 96
reach = 12
move_seconds = {pace}
load = "shuffled"
scanner = {{}}
"""

# A port of its own and none of your variables keep the demo away from a real arm and store.
with socket.create_server(("127.0.0.1", 0)) as free:
    port = free.getsockname()[1]
environment = {key: value for key, value in os.environ.items() if not key.startswith("BELTSORT_")}
url = f"http://127.0.0.1:{port}"
signal.signal(signal.SIGTERM, signal.default_int_handler)

with suppress(KeyboardInterrupt), TemporaryDirectory() as folder, Client(url) as client:
    config = Path(folder, "demo.toml")
    config.write_text(CONFIG.format(port=port, pace=sys.argv[1] if sys.argv[1:] else 0.5))
    command = [sys.executable, "-m", "beltsort", "serve", "--config", str(config)]
    service = subprocess.Popen(command, cwd=folder, env=environment)
    try:
        client.arms()
        print(f"The dashboard is at {url}. The tray is loaded in 5 seconds.", flush=True)
        webbrowser.open(url)
        time.sleep(5)
        job = client.submit(Path(__file__).with_name("cylinders.csv"), arm="demo", label="Demo")
        status = client.wait(job.id, until="final")
        print(f"Job {job.id}: {status.state}, verified: {status.verified}.", flush=True)
        print("Ctrl-C ends the demo, and removes its store.")
        service.wait()
    finally:
        service.terminate()
        service.wait()
