"""`python -m ballyhoo`"""

from ballyhoo.cli.main import main

if __name__ == "__main__":
    main()
