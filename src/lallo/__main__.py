from lallo.cli.main import main

main()
