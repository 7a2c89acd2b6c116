"""Put questions to a person, in a terminal or a spreadsheet, and keep the answers."""
