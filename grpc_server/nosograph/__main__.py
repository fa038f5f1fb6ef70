from nosograph.cli.main import main

main()
