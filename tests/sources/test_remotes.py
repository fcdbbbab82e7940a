"""Sources that are URLs: what is fetched, where a token goes, and how the cache recovers."""

import os
import shutil
import signal
import subprocess
import sys
from datetime import UTC, datetime

import cases
import pytest
import yaml
from git_server import GitServer
from support import Link, catalog, command, commit, git, skill, skills, write

from mkdocs_skills_plugin.catalog import needed
from mkdocs_skills_plugin.config import Settings, Source
from mkdocs_skills_plugin.errors import SkillsError
from mkdocs_skills_plugin.sources import Sources

TOKEN = "s3cret-value"
posix = pytest.mark.skipif(os.name != "posix", reason="needs signals and shell scripts")


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setenv("TEAM_TOKEN", TOKEN)
    for name in ("GIT_ASKPASS", "SSH_ASKPASS"):
        monkeypatch.delenv(name, raising=False)
    return tmp_path / "cache"


@pytest.fixture
def origin(tmp_path):
    return commit(tmp_path / "origin", skills("brew") | {"src/app.py": "unrelated"}, tag="v1")


@pytest.fixture
def serve(tmp_path):
    servers = []
    yield lambda: servers.append(GitServer(tmp_path)) or servers[-1]
    for server in servers:
        server.stop()


@pytest.fixture
def server(serve, origin):
    return serve()


@pytest.fixture
def url(server):
    return f"{server.url}/origin"


@pytest.fixture
def read(tmp_path):
    """The snapshots of one source, through this test's cache."""

    def read(url, refs=(), token_env=None, **settings):
        source = {"repo": url, "refs": refs, "token_env": token_env}
        return catalog(tmp_path, sources=[source], cache_dir="cache", **settings)["snapshots"]

    return read


@pytest.fixture
def calls(tmp_path, monkeypatch):
    """The command lines of every git process, those that git starts among them."""
    trace = tmp_path / "trace"
    monkeypatch.setenv("GIT_TRACE", str(trace))

    def calls():
        lines = trace.read_text().splitlines()
        trace.unlink()
        return [line.partition("trace: ")[2] for line in lines]

    return calls


@pytest.fixture
def store(tmp_path, monkeypatch):
    """The file of a user who has `credential.helper = store`."""
    path = tmp_path / "credentials"
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(tmp_path / "gitconfig"))
    git(tmp_path, "config", "--global", "credential.helper", f"store --file '{path.as_posix()}'")
    path.touch()
    return path


def names(snapshots):
    return [one["name"] for snapshot in snapshots for one in snapshot["skills"]]


def clone_in(cache):
    [clone] = cache.glob("remotes/*.git")
    return clone


def start_scan(folder, url):
    plugin = {"sources": [{"repo": url}], "cache_dir": "cache"}
    write(folder, {"mkdocs.yml": yaml.safe_dump({"plugins": [{"skills": plugin}]})})
    arguments = [sys.executable, "-P", "-m", "mkdocs_skills_plugin", "scan", "--json"]
    return subprocess.Popen(arguments, cwd=folder, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)


# What is fetched


def test_a_url_is_read_at_its_default_branch(origin, url, read):
    git(origin, "switch", "-qc", "trunk")
    commit(origin, skills("pour"))
    git(origin, "tag", "trunk", "v1")

    for address in (url, origin.as_uri(), url + " "):
        [snapshot] = read(address)
        assert (snapshot["source"], snapshot["ref"], names([snapshot])) == ("origin", "trunk", ["brew", "pour"])
    git(origin, "switch", "-q", "main")
    assert read(url)[0]["ref"] == "main"


def test_a_remote_without_a_default_branch_asks_for_refs(origin, read):
    git(origin, "branch", "master")
    git(origin, "symbolic-ref", "HEAD", "refs/heads/gone")

    with pytest.raises(SkillsError, match=r"no default branch.*`refs`.*main"):
        read(origin.as_uri())
    assert names(read(origin.as_uri(), ["main"])) == ["brew"]


def test_a_shallow_remote_and_a_sha256_one_are_read(tmp_path, origin, read):
    commit(origin, skills("pour"))
    git(tmp_path, "clone", "-q", "--depth=1", origin.as_uri(), "shallow")
    git(tmp_path, "init", "-q", "--object-format=sha256", "long")
    commit(tmp_path / "long", skills("steep"))

    assert names(read((tmp_path / "shallow").as_uri())) == ["brew", "pour"]
    assert names(read((tmp_path / "long").as_uri())) == ["steep"]


def test_refs_and_commits_on_no_branch_are_fetched(origin, url, read):
    git(origin, "switch", "-q", "--detach")
    git(commit(origin, skills("pour")), "update-ref", "refs/pull/7/head", "HEAD")
    git(commit(origin, skills("steep")), "update-ref", "refs/pull/8/head", "HEAD")
    tip = git(origin, "rev-parse", "HEAD")
    git(origin, "switch", "-q", "main")

    assert [len(one["skills"]) for one in read(url, ["v*", "refs/pull/7/head", tip])] == [1, 2, 3]


@pytest.mark.parametrize("ref", ["mian", "refs/pull/9/head", "refs/a..b", "1" * 40, "--upload-pack=touch planted"])
def test_a_missing_ref_is_not_blamed_on_the_url(tmp_path, url, read, ref):
    with pytest.raises(SkillsError, match=f"Source `origin`: there is no branch, tag or commit `{ref}`.*main"):
        read(url, [ref])
    assert not list(tmp_path.rglob("planted"))


@pytest.mark.parametrize("over_http", [True, False])
def test_only_needed_blobs_are_fetched_by_a_fixed_number_of_processes(origin, url, cache, read, calls, over_http):
    def processes(count):
        more = {f"kit/s{n}/{name}": skill(f"s{n}{name}") for n in range(count) for name in ("SKILL.md", "a.md")}
        links = {f".claude/skills/s{n}": Link(f"../../kit/s{n}") for n in range(count)}
        commit(origin, more | links | {f"src/{n}.py": f"unrelated {n}" for n in range(count)})
        shutil.rmtree(cache, ignore_errors=True)
        calls()
        assert len(names(read(url if over_http else origin.as_uri()))) == count + 1
        return [call for call in calls() if call.startswith("built-in")]

    few, many = processes(1), processes(40)

    assert len(few) == len(many)
    assert sum("git fetch" in call for call in many) == 3  # refs and trees, links, files
    held = git(clone_in(cache), "cat-file", "--batch-all-objects", "--batch-check")
    assert [row for row in git(origin, "ls-tree", "-r", "HEAD", "src").splitlines() if row.split()[2] in held] == []


def test_every_agent_finds_its_files_in_three_fetches(tmp_path, origin, server, url, read):
    agents = ["claude-code", "cast", "codex", "gemini-cli", "jupyterlite", "managed-agents", "opencode"]
    chosen = ["commands", "hidden", "ignore-file", "installer-layout", "links", "plugin-manifest", "repo-settings"]
    for case in (cases.read(path) for path in cases.CASES if path.stem in chosen):
        for agent in ("claude-code", "cast", "codex"):
            write(origin, cases.files(case, agent))
    commit(
        origin, {".github/CODEOWNERS": "* @tea\n", "skills-lock.json": "{}", "SKILL.md": skill("top"), "a": Link("src")}
    )

    remote = read(url, agents=agents)

    assert server.fetches == 3
    assert remote == catalog(origin, sources=[{"repo": ".", "refs": ["main"]}], agents=agents)["snapshots"]


@posix
def test_ssh_runs_the_user_s_own_command(tmp_path, origin, read, monkeypatch):
    monkeypatch.setenv("GIT_SSH_VARIANT", "simple")
    monkeypatch.setenv("GIT_SSH_COMMAND", """f() { GIT_PROTOCOL=version=2 sh -c "$2"; }; f""")  # connects nowhere
    assert names(read(f"git@localhost:{origin}")) == ["brew"]

    monkeypatch.setenv("GIT_SSH_COMMAND", "f() { echo 'Permission denied (publickey).' >&2; exit 255; }; f")
    with pytest.raises(SkillsError, match=r"refused access\. Load an SSH key"):
        read(f"git@localhost:{origin}")


def test_a_second_build_fetches_nothing(server, url, read):
    first = read(url)
    server.requests.clear()

    assert read(url) == first
    assert server.fetches == 0


def test_a_server_without_filters_works(origin, server, url, read):
    server.filters = False
    assert names(read(url)) == ["brew"]
    commit(origin, skills("pour"))
    assert names(read(url)) == ["brew", "pour"]


def test_two_sources_share_one_url(tmp_path, origin, url, cache):
    commit(origin, skills("pour", root="app/.claude/skills"))
    sources = [{"repo": url, "refs": ["v1"]}, {"repo": url, "name": "app", "root": "app"}]

    assert names(catalog(tmp_path, sources=sources, cache_dir="cache")["snapshots"]) == ["brew", "pour"]
    assert clone_in(cache).is_dir()
    with pytest.raises(SkillsError, match="Two sources are called `origin`"):
        catalog(tmp_path, sources=[{"repo": url}, {"repo": url}])


def test_a_hook_s_variables_do_not_redirect_the_fetch(tmp_path, url, read, monkeypatch):
    mine = commit(tmp_path / "mine", {"a": "a"})
    before = sorted(mine.rglob("*"))
    for name, path in {"DIR": ".git", "WORK_TREE": "", "OBJECT_DIRECTORY": ".git/objects"}.items():
        monkeypatch.setenv(f"GIT_{name}", str(mine / path))

    assert names(read(url)) == ["brew"]
    assert sorted(mine.rglob("*")) == before


@pytest.mark.parametrize(
    "address",
    [
        "--upload-pack=touch planted:x",
        "ssh://-oProxyCommand=x/repo",
        "ssh://-oProxyCommand=x@127.0.0.1/repo",
        "ext::touch planted",
        "ftp://127.0.0.1/repo",
        f"http://127.0.0.1/repo?token={TOKEN}",
        f"http://127.0.0.1:1/{TOKEN}@127.0.0.1/repo",
        f"http://user:{TOKEN}/x@127.0.0.1/repo",
        f"localhost:{TOKEN}@127.0.0.1/repo",
    ],
)
def test_a_malformed_url_starts_no_process_and_is_not_repeated(read, monkeypatch, address):
    monkeypatch.setenv("PATH", "")

    with pytest.raises(SkillsError, match=r"`repo` ") as error:
        read(address)
    assert TOKEN not in str(error.value)


# Tokens


@pytest.mark.parametrize("login", ["", f"ci:{TOKEN}@", f"{TOKEN}@"], ids=["variable", "password", "user"])
def test_a_token_is_used_and_left_nowhere(server, url, cache, read, calls, store, login):
    server.token, address, variable = TOKEN, url.replace("//", f"//{login}"), None if login else "TEAM_TOKEN"

    snapshots = read(address, token_env=variable)
    errors, stored = [], store.read_text()
    for server.token, wrong in [(TOKEN, address + "-typo"), ("another", address)]:
        with pytest.raises(SkillsError) as error:
            read(wrong, token_env=variable)
        errors.append(str(error.value))

    assert names(snapshots) == ["brew"]
    assert "refused access" in errors[1]
    assert TOKEN not in str([snapshots, errors, calls(), stored])
    assert [path for path in cache.rglob("*") if path.is_file() and TOKEN.encode() in path.read_bytes()] == []


@pytest.mark.parametrize("login", ["", "ada@"])
def test_git_s_own_credentials_work(server, url, read, store, login):
    server.token = TOKEN
    store.write_text(server.url.replace("//", f"//ada:{TOKEN}@") + "\n")

    assert names(read(url.replace("//", f"//{login}"))) == ["brew"]


@pytest.mark.parametrize("first_asks", [True, False])
@pytest.mark.parametrize("second_guards", [["GET", "POST"], ["POST"]])
def test_a_token_does_not_follow_a_redirect(serve, server, url, read, first_asks, second_guards):
    other = server.redirect = serve()
    server.token, other.token, other.guards = TOKEN if first_asks else None, TOKEN, second_guards

    with pytest.raises(SkillsError, match=None if first_asks else f"redirects to {other.url}"):
        read(url, token_env="TEAM_TOKEN")
    assert set(other.logins) == {""}


def test_a_redirect_is_followed_without_a_token(serve, server, url, read):
    server.redirect = serve()
    assert names(read(url)) == ["brew"]


def test_a_401_is_one_request_and_one_line_with_the_remedy(tmp_path, server, url, read):
    read(url)
    server.token, server.logins = TOKEN, []

    scan = start_scan(tmp_path, url)
    output, errors = scan.communicate(timeout=60)

    assert (scan.returncode, output, errors.count("\n"), len(server.logins)) == (2, "", 1, 1)
    assert "Source `origin`" in errors and "`token_env`" in errors


@pytest.mark.parametrize(
    ("variable", "message"),
    [("UNSET_TOKEN", "UNSET_TOKEN is not set"), ("ghp_abc123", "not the token itself"), ("f00d" * 10, "not the token")],
)
def test_a_bad_token_env_is_explained(url, read, variable, message):
    with pytest.raises(SkillsError, match=message) as error:
        read(url, token_env=variable)
    assert variable.isupper() or variable not in str(error.value)


# Failures and the cache


def test_a_remote_that_is_down_fails_and_offline_says_how_old_the_copy_is(tmp_path, server, url, cache, read):
    before = datetime.now(UTC)
    online = read(url)
    after = datetime.now(UTC)
    server.stop()
    for path in cache.rglob("*"):  # as when a CI job restores it
        os.utime(path, (0, 0))

    with pytest.raises(SkillsError, match=f"{url} cannot be fetched.*`offline`"):
        read(url)
    [snapshot] = read(url, offline=True)

    assert snapshot | {"notices": []} == online[0]
    assert any(f"{time:%Y-%m-%d at %H:%M}" in snapshot["notices"][0] for time in (before, after))


def test_offline_says_what_the_cache_lacks(origin, server, url, read):
    commit(origin, skills("pour") | {".claude/skills/brew/SKILL.md": skill("brew", "Newer.")})
    with pytest.raises(SkillsError, match=r"not in the cache.*without `offline`"):
        read(url, offline=True)
    assert server.requests == []
    read(url)
    server.requests.clear()

    for ref in ("v1", "v2"):  # its files were never fetched; it is not known at all
        with pytest.raises(SkillsError, match="without `offline`"):
            read(url, [ref], offline=True)
    assert server.requests == []


def test_a_rebuild_fetches_only_what_the_cache_lacks(tmp_path, server, url):
    def rebuild():
        server.requests.clear()
        with Sources(Settings(sources=(Source(url),), cache_dir="cache"), tmp_path, needed, refresh=False) as sources:
            assert sources.snapshots()[0].tree.read(".claude/skills/brew/SKILL.md") == skill("brew").encode()
        return len(server.requests)

    assert rebuild() > 0
    assert rebuild() == 0


def test_a_force_push_and_deleted_refs_are_followed(origin, url, read):
    git(origin, "branch", "release")
    commit(origin, skills("pour"))
    assert len(read(url, ["*"])) == 3
    git(origin, "reset", "-q", "--hard", "v1")
    git(commit(origin, skills("steep")), "tag", "-f", "v1")
    git(origin, "branch", "-m", "release", "release/1")

    assert {one["ref"]: names([one]) for one in read(url, ["*"])} == {
        "main": ["brew", "steep"],
        "v1": ["brew", "steep"],
        "release/1": ["brew"],
    }


@posix
def test_a_hanging_fetch_is_stopped_and_the_next_build_recovers(server, url, read):
    server.stall_at = b"command=fetch"

    with pytest.raises(SkillsError, match=f"{url} .*`limits.fetch_seconds`"):
        read(url, limits={"fetch_seconds": 1})

    assert not server.stalled.is_set() or server.hung_up.wait(30)
    server.stall_at = None
    assert names(read(url)) == ["brew"]


@posix
@pytest.mark.parametrize("stop", ["SIGINT", "SIGKILL"])
def test_a_build_stopped_during_a_fetch_does_not_hold_up_the_next(tmp_path, server, url, read, stop):
    server.stall_at = b"command=fetch"
    scan = start_scan(tmp_path, url)
    try:
        assert server.stalled.wait(60)
        scan.send_signal(getattr(signal, stop))
        assert "Traceback" not in scan.communicate(timeout=10)[1]
    finally:
        scan.kill()

    assert stop == "SIGKILL" or server.hung_up.wait(30)
    server.stall_at = None
    assert names(read(url)) == ["brew"]


def test_a_bad_source_does_not_wait_for_a_hanging_one(tmp_path, server, url):
    server.stall_at = b"info/refs"
    plugin = {"sources": [{"repo": url}, {"repo": "absent"}], "cache_dir": "cache", "limits": {"fetch_seconds": 20}}
    write(tmp_path, {"mkdocs.yml": yaml.safe_dump({"plugins": {"skills": plugin}})})

    assert "Source `absent`" in command("scan", cwd=tmp_path).stderr


def spoil(pattern, change):
    def damage(clone):
        paths = [path for path in clone.glob(pattern) if path.is_file()]
        assert paths
        for path in paths:
            data = change(path.read_bytes())
            write(path.parent, {path.name: data})

    return damage


def flip_middle(data):
    middle = len(data) // 2
    return data[:middle] + bytes(byte ^ 255 for byte in data[middle : middle + 8]) + data[middle + 8 :]


DAMAGE = {
    "no packs": spoil("objects/pack/*", lambda _: None),
    "short packs": spoil("objects/pack/*.pack", lambda data: data[:40]),
    "changed packs": spoil("objects/pack/*.pack", flip_middle),
    "empty indexes": spoil("objects/pack/*.idx", lambda _: b""),
    "no HEAD": spoil("HEAD", lambda _: None),
    "bad config": spoil("config", lambda _: b"[[["),
    "bad ref": spoil("refs/heads/*", lambda _: b"nonsense"),
    "all empty": spoil("**/*", lambda _: b""),
    "stray index": lambda clone: write(clone, {"objects/pack/pack-1.idx": "", "objects/pack/pack-1.pack": ""}),
    "locks": lambda clone: write(clone, dict.fromkeys(["HEAD.lock", "config.lock", "refs/heads/main.lock"], "")),
    "a file": lambda clone: shutil.rmtree(clone) or clone.touch(),
}


@pytest.mark.parametrize("kind", DAMAGE)
def test_a_damaged_cache_gives_the_same_catalog(origin, cache, read, kind):
    healthy = read(origin.as_uri())
    DAMAGE[kind](clone_in(cache))

    try:
        assert names(read(origin.as_uri(), offline=True)) == ["brew"]
    except SkillsError as error:
        assert "without `offline`" in str(error)
    assert read(origin.as_uri()) == healthy
    assert git(clone_in(cache), "cat-file", "-p", "main:.claude/skills/brew/SKILL.md") == skill("brew").strip()
    assert not (clone_in(cache) / "objects/pack/pack-1.idx").exists()


def test_a_cache_that_cannot_be_made_names_the_option(url, cache, read):
    cache.touch()
    with pytest.raises(SkillsError, match="Set `cache_dir`"):
        read(url)


def test_builds_share_one_cache(tmp_path, origin, server, url):
    scans = [start_scan(write(tmp_path / name, {"cache": Link("../cache")}), url) for name in ("one", "two")]
    results = [scan.communicate(timeout=60) for scan in scans]

    assert [scan.returncode for scan in scans] == [0, 0], results
    assert results[0] == results[1]
    assert server.fetches == 2  # trees and files, by whichever came first
