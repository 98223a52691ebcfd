from fewest.cli import main

main()
