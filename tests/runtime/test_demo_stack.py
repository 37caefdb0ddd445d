from tests.support.commands import run_in_child


def test_demo_agents_find_the_running_demo(up, new_home):
    up("--demo", "--no-beat")
    played = run_in_child("demo-agents", "--pace", "0.1", "--json", env={"SYNEDRE_HOME": str(new_home.path)})
    assert played.json["chantier"].startswith("wish-lists-"), played.stderr
    assert "takes over" in played.stderr
