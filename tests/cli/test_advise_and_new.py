def test_from_advice_to_an_approved_refund(cli, folder, monkeypatch):
    advised = cli("advise", stdin=b"y\nNo\r\nyes\nn\ny\n")
    assert advised.out.startswith("Use StateMachine.")
    made = cli(*advised.command("new"))
    monkeypatch.chdir(folder / "my-project")
    assert cli(*made.command("check")).code == 0
    waiting = cli(*made.command("run"))
    assert cli(*waiting.command("approve")).out.endswith("We have refunded order A-2.\n")


def test_flags_need_no_terminal(cli):
    advice = cli("advise", "--no-steps-known", "--few-tools", "--json").json
    assert (advice["shape"], advice["assumed"]) == ("agent", ["writes"])


def test_with_no_answers_it_names_the_flag(cli):
    ran = cli("advise")
    assert (ran.code, "--steps-known" in ran.err, cli("advise", stdin=b"maybe\n").code) == (2, True, 2)
