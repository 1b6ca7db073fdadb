import asyncio
import json
import os
import sys

from corridor.server import Quota


async def test_schemathesis_finds_no_server_error(serve, tmp_path):
    async with serve(quota=Quota(requests_per_minute=10**6)) as site:
        admin = await site.client()
        ended = await admin.reaches(await admin.start("flaky"), "failed")
        request = await admin.waiting()
        # Real ids, or nearly every case would stop at 404.
        ids = {"^/v1/runs/": ended["id"], "^/v1/approvals/": request["id"]}
        config = '[parameters]\n"path.flow" = "echo"\n"body.flow" = "echo"\n"query.follow" = "false"\n'
        for path, id in ids.items():
            config += (
                f'[[operations]]\ninclude-path-regex = "{path}"\nparameters = {{ "path.id" = {json.dumps(id)} }}\n'
            )
        (tmp_path / "schemathesis.toml").write_text(config)
        checks = "not_a_server_error,response_schema_conformance,content_type_conformance,status_code_conformance"
        process = await asyncio.create_subprocess_exec(
            *(sys.executable, "-m", "schemathesis.cli", "run", f"{site.url}/v1/openapi.json", "--url", site.url),
            *("--checks", checks, "--seed", "7", "--phases", "fuzzing", "--generation-database", "none"),
            *("--max-examples", os.environ.get("CORRIDOR_FUZZ", "20"), "--suppress-health-check", "all"),
            *("--request-timeout", "100", "--header", f"Authorization: {admin.headers['authorization']}"),
            cwd=tmp_path,
            stdout=asyncio.subprocess.PIPE,
        )
        report = (await process.communicate())[0].decode()
        assert process.returncode == 0, report
        metrics = (await admin.get("/v1/metrics")).text
    assert 'route="fork_run",status="202"' in metrics and 'route="approve",status="409"' in metrics
    assert 'status="5' not in metrics
