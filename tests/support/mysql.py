"""A throwaway MariaDB or MySQL server on loopback, for tests and benchmarks."""

import os
import shutil
import socket
import subprocess
import tempfile
import time
import uuid
from pathlib import Path

import pymysql

HOST = "127.0.0.1"
_START_SECONDS = 120
# A new database is mostly waiting for the disk. MySQL ignores a loose option that only MariaDB knows.
UNSYNCED = ("--loose-debug-no-sync", "--innodb-flush-method=nosync", "--innodb-file-per-table=0")


def find_server():
    """The server's binary, or None. Debian keeps it in sbin, which an ordinary user's PATH lacks."""
    if chosen := os.environ.get("RACECRAWL_TEST_MYSQLD"):
        return chosen
    path = os.pathsep.join([*os.get_exec_path(), "/usr/sbin"])
    return shutil.which("mariadbd", path=path) or shutil.which("mysqld", path=path)


class MysqlServer:
    """Its default character set is latin1, and root has no password. Data and port outlast `stop` and `start`."""

    def __init__(self, binary, options=()):
        self._binary = binary
        self._given = options
        self._process = None
        self.version = subprocess.check_output([binary, "--no-defaults", "--version"], text=True).strip()
        self._is_mariadb = "MariaDB" in self.version
        with socket.create_server((HOST, 0)) as probe:
            self.port = probe.getsockname()[1]

    def __enter__(self):
        self._folder = Path(tempfile.mkdtemp(prefix="mysql-"))  # short: a socket's path has room for 100 bytes
        try:
            self._initialize()
            self.start()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *exception):
        if self._process:
            self._process.kill()
            self._process.wait()
        shutil.rmtree(self._folder)

    def new_url(self):
        """The URL of a database that does not exist yet."""
        return f"mysql://root@{HOST}:{self.port}/test_{uuid.uuid4().hex}"

    def execute(self, statement):
        with pymysql.connect(host=HOST, port=self.port, user="root", autocommit=True) as connection:
            cursor = connection.cursor()
            cursor.execute(statement)
            return cursor.fetchall()

    def start(self):
        options = [
            f"--bind-address={HOST}",
            f"--port={self.port}",
            f"--socket={self._folder}/socket",
            f"--pid-file={self._folder}/pid",
            "--character-set-server=latin1",
            "--innodb-flush-log-at-trx-commit=2",
            "--skip-log-bin",
            *([] if self._is_mariadb else ["--mysqlx=OFF"]),
        ]
        log = self._folder / "log"
        with log.open("ab") as output:
            self._process = subprocess.Popen([self._binary, *self._options(), *options], stdout=output, stderr=output)
        give_up = time.monotonic() + _START_SECONDS
        while self._process.poll() is None and time.monotonic() < give_up:
            try:
                self.execute("SELECT 1")
                return
            except pymysql.OperationalError:
                time.sleep(0.05)
        raise RuntimeError(f"{self._binary} did not start:\n{log.read_text(errors='replace')}")

    def stop(self):
        self._process.terminate()
        self._process.wait()

    def _options(self):
        # Servers that share a tmpdir delete each other's temporary tables as they start.
        options = ["--no-defaults", f"--datadir={self._folder}/data", f"--tmpdir={self._folder}", *self._given]
        return [*options, "--user=root"] if os.name == "posix" and os.geteuid() == 0 else options

    def _initialize(self):
        if self._is_mariadb:
            home = Path(shutil.which(self._binary)).parent.parent
            path = os.pathsep.join([str(home / "bin"), str(home / "scripts"), *os.get_exec_path()])
            installer = shutil.which("mariadb-install-db", path=path) or "mariadb-install-db"
            command = [installer, *self._options(), "--auth-root-authentication-method=normal", "--skip-test-db"]
        else:
            command = [self._binary, *self._options(), "--initialize-insecure"]
        result = subprocess.run(command, capture_output=True, text=True)
        if result.returncode:
            raise RuntimeError(f"{command[0]} failed:\n{result.stdout}{result.stderr}")
