"""What is worth showing, and when its words are said."""
