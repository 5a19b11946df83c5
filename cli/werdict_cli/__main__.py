from werdict_cli.main import main

main(prog_name="werdict")
