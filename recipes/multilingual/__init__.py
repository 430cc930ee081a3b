"""The data and the word traits of the multilingual toxicity model."""
