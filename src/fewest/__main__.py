from fewest.cli import main

if __name__ == "__main__":  # a local cluster's workers import this module too
    main()
