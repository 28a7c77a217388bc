package testbed

import "testing"

func TestMain(m *testing.M) { Main(m) }

func TestRedisComesBackEmptyOnItsAddress(t *testing.T) {
	t.Parallel()
	r := Redis(t, "--requirepass", "secret")
	r.Do("SET", "a", "1")
	r.Pause()
	r.Kill()
	r.Start()
	if keys := r.Do("DBSIZE"); keys != int64(0) {
		t.Fatalf("%v keys survived", keys)
	}
}

func TestPostgresKeepsACommitThroughAKill(t *testing.T) {
	t.Parallel()
	p := Postgres(t)
	Must(t, execute(p.URL, "CREATE TABLE kept ()"))
	p.Kill()
	p.Start()
	Must(t, execute(p.URL, "TABLE kept"))
}

func TestDatabasesAreApart(t *testing.T) {
	t.Parallel()
	first, second := Database(t), Database(t)
	Must(t, execute(first, "CREATE TABLE mine ()"))
	Must(t, execute(PgBouncer(t, first), "TABLE mine"))
	if execute(second, "TABLE mine") == nil {
		t.Fatal("one database sees the other's table")
	}
}

func TestClusterHasAReplicaForEachPrimary(t *testing.T) {
	t.Parallel()
	for i, node := range Cluster(t).Nodes {
		if node.IsPrimary() != (i < 3) {
			t.Errorf("node %d has the wrong role", i)
		}
	}
}
