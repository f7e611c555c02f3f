package upkeep

const TallyBatch = tallyBatch

var TableNames = tables
