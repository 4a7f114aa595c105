"""The drills of support/drills.py, on MariaDB. Leases go by the server's clock, so these wait."""

import pytest

from support.cluster import Cluster
from support.drills import kill_one_and_freeze_another, restart_the_server
from support.mariadb import MariaDb


@pytest.mark.parametrize("freeze", [Cluster.freeze_in_a_turn, Cluster.freeze_holding_a_shop])
def test_every_due_time_succeeds_once_with_one_node_killed_and_another_frozen(tmp_path, freeze):
    print(kill_one_and_freeze_another(tmp_path, None, freeze))


def test_every_due_time_succeeds_once_across_restarts_of_the_server(tmp_path):
    with MariaDb() as server:
        print(restart_the_server(tmp_path, server))
