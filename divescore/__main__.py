from divescore.cli import main

main(prog_name="divescore")
