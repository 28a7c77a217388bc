package persist

// PostsWithBudget is the condition that the account t has a posting from or to a budget.
// Earlier releases could store one. It makes or destroys money, so the script refuses to post it.
const PostsWithBudget = `(t.posting_to IS NOT NULL AND (t.parent IS NOT NULL OR
	(SELECT target.parent FROM accounts target WHERE target.id = t.posting_to) IS NOT NULL))`
