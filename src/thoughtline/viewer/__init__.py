"""A session as a person sees it: its shapes, the page that shows them, and the documents made from them."""
