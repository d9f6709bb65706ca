"""`cardlab play --lan`, on loopback."""

import httpx

from tests.helpers import start


def test_nothing_is_served_without_the_token():
    server = start(
        "play", "--lan", "127.0.0.1", "--port", 0, "--no-browser", "--games", "games", "--agent", "heuristic"
    )
    try:
        link = server.stdout.readline().split()[-1]
        root, _, token = link.partition("?token=")
        with httpx.Client(trust_env=False, timeout=120, follow_redirects=True) as phone:
            for path in ("", "main.js", "api/setup", "missing", f"?token={token[:-1]}", "?token=é"):
                assert phone.get(root + path).status_code == 403
            assert len(token) > 20 and "Lost Cities" in phone.get(link).text
            assert phone.post(f"{root}api/games", json={}).is_success
            assert phone.post(f"{root}api/games", json={}, headers={"origin": "http://other.test"}).status_code == 403
    finally:
        server.terminate()
    assert "█" in server.communicate()[0]
