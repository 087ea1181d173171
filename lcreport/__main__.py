from lcreport.cli import main

main()
