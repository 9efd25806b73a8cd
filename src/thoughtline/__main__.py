from thoughtline.cli.main import main

main()
