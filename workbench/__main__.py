from workbench.cli.main import program

raise SystemExit(program())
