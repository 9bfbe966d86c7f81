from mingci.cli import main

main()
